// Write the types of a client: node generate.ts openapi.json partita.d.ts
import { readFile, writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

/** TypeScript checks nothing at run time, so it does not need the document's catch-alls. */
function removeCatchAlls(_key: string, schema: any): unknown {
  if (schema?.if && schema.then) return { description: schema.description, ...schema.then };
  if (schema?.properties && schema.additionalProperties === true) delete schema.additionalProperties;
  if (schema?.oneOf?.at(-1).not) return { description: schema.description, ...schema.oneOf[0] };
  if (schema?.discriminator) {
    const known = Object.values(schema.discriminator.mapping);
    schema.oneOf = schema.oneOf.filter((member: any) => known.includes(member.$ref));
  }
  return schema;
}

const [documentPath = "openapi.json", outputPath = "partita.d.ts"] = process.argv.slice(2);
const document = JSON.parse(await readFile(documentPath, "utf8"), removeCatchAlls);
const blob = ts.factory.createTypeReferenceNode("Blob");
const types = await openapiTS(document, {
  defaultNonNullable: false, // Otherwise every field that has a default would be required.
  transform: (schema) => (schema.format === "binary" ? blob : undefined),
});
await writeFile(outputPath, astToString(types));
