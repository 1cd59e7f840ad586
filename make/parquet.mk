# The Parquet tests check our files against DuckDB, from its own npm package.
tests/duckdb/node_modules/.package-lock.json: tests/duckdb/package-lock.json
	@command -v npm >/dev/null || tools/install-packages tools/packages/node.txt
	cd tests/duckdb && npm ci --ignore-scripts

test sanitize: tests/duckdb/node_modules/.package-lock.json
