// Cluster a file, publish the model and predict: example URL examples/customers.csv
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	partita "github.com/GIT_USER_ID/GIT_REPO_ID" // The generator's default module path.
)

var ctx = context.Background()

// requireValue returns a call's value, or exits with its error.
func requireValue[T any](value T, _ any, err error) T {
	if err != nil {
		log.Fatal(getDetail(err))
	}
	return value
}

// getDetail returns the `detail` of the service's problem, or else the error's text.
func getDetail(err error) string {
	var apiError *partita.GenericOpenAPIError
	if errors.As(err, &apiError) {
		if problem, ok := apiError.Model().(partita.ProblemDetails); ok {
			return problem.Detail
		}
	}
	return err.Error()
}

func encodeJSON(value any) []byte {
	text, err := json.Marshal(value)
	return requireValue(text, nil, err)
}

func printJSON(name string, value any) {
	fmt.Printf("%s %s\n", name, encodeJSON(value))
}

// runJob submits a job, and returns it with its labels once it has succeeded.
func runJob(client *partita.APIClient, spec partita.JobSpec) *partita.Job {
	job := requireValue(client.JobsAPI.CreateJob(ctx).JobSpec(spec).Execute()).Job
	for job.Result.Get() == nil {
		if job.FinishedAt.Get() != nil {
			log.Fatalf("Job %s is %s. %s", job.Id, job.Status, job.GetError().Detail)
		}
		job = requireValue(client.JobsAPI.GetJob(ctx, job.Id).Wait(30).Include("labels").Execute())
	}
	return job
}

func main() {
	configuration := partita.NewConfiguration()
	configuration.Servers[0].URL = os.Args[1]
	client := partita.NewAPIClient(configuration)

	file, err := os.Open(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	dataset := requireValue(client.DatasetsAPI.CreateDataset(ctx).File(file).Execute())
	source := partita.DatasetSource{DatasetRef: partita.NewDatasetRef(dataset.Id)}

	kmeans := partita.NewKMeansWithDefaults()
	kmeans.SetK(partita.ClusterCounts{Int64: partita.PtrInt64(3)})
	spec := partita.JobSpec{Dataset: source, Method: &partita.AnyMethod{KMeans: kmeans}}
	job := runJob(client, spec)
	printJSON("job", job.Id)
	printJSON("labels", job.GetResult().Labels)
	printJSON("centres", job.GetResult().Centres)

	request := partita.NewPublishRequest()
	request.SetJob(job.Id)
	published := requireValue(client.ModelsAPI.PutModel(ctx, "segments-go").PublishRequest(*request).Execute())
	records := partita.NewInlineRecords([]map[string]any{
		{"age": 41, "income": 58000, "spend": 1900, "visits": 9},
	})
	rows := partita.PredictRequest{Dataset: partita.DatasetSource{InlineRecords: records}}
	predictions := requireValue(client.AnswersAPI.PredictWithModel(ctx, published.Name).PredictRequest(rows).Execute())
	printJSON("predictions", predictions)

	kmeans.SetNStarts(0)
	if _, _, err := client.JobsAPI.CreateJob(ctx).JobSpec(spec).Execute(); err != nil {
		printJSON("problem", getDetail(err))
	}

	// Run each method's example. A union decodes to the member that its `name` selects.
	for _, method := range requireValue(client.ServiceAPI.ListMethods(ctx).Execute()).Items {
		method.Example["dataset"] = source
		var example partita.JobSpec
		if err := json.Unmarshal(encodeJSON(method.Example), &example); err != nil {
			log.Fatal(err)
		}
		job := runJob(client, example)
		model := job.GetResult().Model
		fmt.Printf("%s %s %T %T\n", method.Name, job.Id, job.Spec.Method.GetActualInstance(), model.GetActualInstance())
	}
}
