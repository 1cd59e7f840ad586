// Runs the SQL statements given as a JSON list on standard input, and prints each one's rows as JSON.
import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";

const instance = await DuckDBInstance.create(":memory:", { threads: "1", autoinstall_known_extensions: "false" });
const connection = await instance.connect();
const results = [];
for (const statement of JSON.parse(readFileSync(0, "utf8"))) {
    results.push((await connection.runAndReadAll(statement)).getRowsJson());
}
console.log(JSON.stringify(results));
