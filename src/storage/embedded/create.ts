// A child process, because creating a database takes several times the memory that running it does.
import { PGlite } from "@electric-sql/pglite";

const postgres = await PGlite.create(process.argv[2]);
await postgres.close();
