import com.google.gson.JsonSerializer;
import java.io.File;
import java.util.Map;
import partita.ApiClient;
import partita.ApiException;
import partita.JSON;
import partita.api.*;
import partita.model.*;

/** Cluster a file, publish the model and predict: Example URL examples/customers.csv */
public class Example {
    /** The generated adapters of these unions decode a list, but fail to encode one. */
    static void registerUnionSerializers() {
        JsonSerializer<AbstractOpenApiSchema> serializer =
                (union, type, context) -> context.serialize(union.getActualInstance());
        JSON.setGson(JSON.getGson().newBuilder()
                .registerTypeAdapter(ClusterCounts.class, serializer)
                .registerTypeAdapter(ModalBandwidth.class, serializer)
                .registerTypeAdapter(CentreValue.class, serializer)
                .registerTypeAdapter(ConditionValue.class, serializer)
                .create());
    }

    static void printJson(String name, Object value) {
        System.out.println(name + " " + JSON.serialize(value));
    }

    /** Submit a job, and return it with its labels once it has succeeded. */
    static Job runJob(JobsApi jobs, JobSpec spec) throws ApiException {
        Job job = jobs.createJob(spec).execute().getJob();
        while (job.getResult() == null) {
            if (job.getFinishedAt() != null) {
                throw new IllegalStateException("Job is " + job.getStatus() + ". " + job.getError());
            }
            job = jobs.getJob(job.getId()).wait(30.0).include("labels").execute();
        }
        return job;
    }

    public static void main(String[] arguments) throws Exception {
        registerUnionSerializers();
        // The default read timeout, 10 s, is shorter than a wait.
        ApiClient client = new ApiClient().setBasePath(arguments[0]).setReadTimeout(60_000);
        JobsApi jobs = new JobsApi(client);

        StoredDataset dataset = new DatasetsApi(client).createDataset(new File(arguments[1])).execute();
        DatasetSource source = new DatasetSource(new DatasetRef().id(dataset.getId()));

        KMeans kmeans = new KMeans().k(new ClusterCounts(3L));
        JobSpec spec = new JobSpec().dataset(source).method(new AnyMethod(kmeans));
        Job job = runJob(jobs, spec);
        printJson("job", job.getId());
        printJson("labels", job.getResult().getLabels());
        printJson("centres", job.getResult().getCentres());

        PublishedModel published = new ModelsApi(client)
                .putModel("segments-java", new PublishRequest().job(job.getId())).execute();
        InlineRecords records = new InlineRecords()
                .addRecordsItem(Map.of("age", 41, "income", 58000, "spend", 1900, "visits", 9));
        PredictRequest rows = new PredictRequest().dataset(new DatasetSource(records));
        Predictions predictions =
                new AnswersApi(client).predictWithModel(published.getName(), rows).execute();
        printJson("predictions", predictions);

        kmeans.setnStarts(0L);
        try {
            runJob(jobs, spec);
        } catch (ApiException error) {
            printJson("problem", ProblemDetails.fromJson(error.getResponseBody()).getDetail());
        }

        // Run each method's example. A union decodes to the member that its `name` selects.
        for (MethodInfo method : new ServiceApi(client).listMethods().execute().getItems()) {
            method.getExample().put("dataset", source);
            job = runJob(jobs, JobSpec.fromJson(JSON.serialize(method.getExample())));
            System.out.printf("%s %s %s %s%n", method.getName(), job.getId(),
                    job.getSpec().getMethod().getActualInstance().getClass().getName(),
                    job.getResult().getModel().getActualInstance().getClass().getName());
        }
    }
}
