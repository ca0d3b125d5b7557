// The compiler must reject each line that follows a `@ts-expect-error`.
import type { components, operations } from "./partita.d.ts";

type Schemas = components["schemas"];
type Upload = operations["create_dataset"]["requestBody"]["content"];

// @ts-expect-error: k-means has no linkage.
export const unknownField: Schemas["AnyMethod"] = { name: "kmeans", linkage: "ward" };
// @ts-expect-error: there is no such linkage.
export const unknownValue: Schemas["AnyMethod"] = { name: "hierarchical", linkage: "wart" };
// @ts-expect-error: there is no such method.
export const unknownMethod: Schemas["AnyMethod"] = { name: "kmean" };
// @ts-expect-error: only some models have medoids.
export const getMedoids = (model: Schemas["AnyModel"]) => model.medoids;
// @ts-expect-error: a file is a Blob.
export const textBody: Upload["application/octet-stream"] = "x,y";
export const form: Upload["multipart/form-data"] = { file: new Blob(["x,y"]) };
