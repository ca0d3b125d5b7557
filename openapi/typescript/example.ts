// Cluster a file, publish the model and predict: node example.ts URL examples/customers.csv
import { openAsBlob } from "node:fs";
import createClient from "openapi-fetch";
import type { components, paths } from "./partita.d.ts";

type Schemas = components["schemas"];

const [baseUrl, filePath] = process.argv.slice(2);
const partita = createClient<paths>({ baseUrl });

/** Return a call's value, or throw its problem's `detail`. */
function requireData<T>(reply: { data?: T; error?: Schemas["ProblemDetails"] }): T {
  if (reply.data === undefined) throw new Error(reply.error?.detail);
  return reply.data;
}

function printJson(name: string, value: unknown) {
  console.log(name, JSON.stringify(value));
}

/** Submit a job, and return it with its labels once it has succeeded. */
async function runJob(body: Schemas["JobSpec"]) {
  const posted = requireData(await partita.POST("/jobs", { body }));
  if (!("id" in posted)) throw new Error("Only `validate_only` replies with a spec.");
  const params = { path: { job_id: posted.id }, query: { wait: 30, include: "labels" } };
  for (;;) {
    const { result, ...job } = requireData(await partita.GET("/jobs/{job_id}", { params }));
    if (result) return { ...job, result };
    if (job.finished_at) throw new Error(job.error?.detail ?? "The job was cancelled.");
  }
}

const uploaded = await partita.POST("/datasets", {
  body: await openAsBlob(filePath),
  bodySerializer: (file) => file, // The default serializer writes JSON.
  headers: { "content-type": "application/octet-stream" },
});
const dataset = { id: requireData(uploaded).id };

const job = await runJob({ dataset, method: { name: "kmeans", k: 3 } });
printJson("job", job.id);
printJson("labels", job.result.labels);
printJson("centres", job.result.centres);

const params = { path: { name: "segments-typescript" } };
requireData(await partita.PUT("/models/{name}", { params, body: { job: job.id } }));
const body = { dataset: { records: [{ age: 41, income: 58000, spend: 1900, visits: 9 }] } };
const predicted = await partita.POST("/models/{name}/predict", { params, body });
printJson("predictions", requireData(predicted));

const rejected = await partita.POST("/jobs", {
  body: { dataset, method: { name: "kmeans", n_starts: 0 } },
});
printJson("problem", rejected.error?.detail);

// A model's name tells the compiler its fields.
const { model } = (await runJob({ dataset, method: { name: "kmedoids", k: 3 } })).result;
if (model.name === "kmedoids") printJson("medoids", model.medoids);

// Run each method's example.
for (const method of requireData(await partita.GET("/methods")).items) {
  const { id, spec, result } = await runJob({ ...method.example, dataset });
  console.log(method.name, id, spec.method?.name, result.model.name);
}
