"""Delimited text in and out, through the main processes."""
from forms import chain, duckdb_forms, polars_forms
from job import Job

QUANTITY = "pl.col('quantity').cast(pl.Int64)"
PRICE = "pl.col('price').cast(pl.Float64)"
KEEP = 'process_type = "qual", qual_str = "quantity > 40"'


def squash(name: str, what: str, keys: list[str], target: float) -> Job:
    return Job(name, what, target=target,
               penstock=chain("sales.csv", f"""process_type = "squash", dimensions = {{ {", ".join(keys)} }},
                   summary = {{ quantity, price }}, count_column = orders"""),
               duckdb=duckdb_forms("sales.csv", f"""SELECT {", ".join(keys)}, sum(quantity::INT) AS quantity,
                   sum(price::DOUBLE) AS price, count(*) AS orders FROM t GROUP BY ALL"""),
               polars=polars_forms("sales.csv", f".group_by({keys}).agg({QUANTITY}.sum(), {PRICE}.sum(), "
                                                "pl.len().alias('orders'))"))


JOBS = [
    Job("calc", "keep 60% of rows, add three calcs, write all", target=5,
        penstock=chain("sales.csv", KEEP, """process_type = "calc", calcs = {
            { name = amount, value = "quantity * price" }, { name = shout, value = "upper(customer)" },
            { name = month, value = "substr(order_date, 1, 7)" } }"""),
        duckdb=duckdb_forms("sales.csv", """SELECT *, quantity::INT * price::DECIMAL(9, 2) AS amount,
            upper(customer) AS shout, substr(order_date, 1, 7) AS month FROM t WHERE quantity::INT > 40"""),
        polars=polars_forms("sales.csv", f".filter({QUANTITY} > 40).with_columns(amount={QUANTITY} * {PRICE}, "
                            "shout=pl.col('customer').str.to_uppercase(), month=pl.col('order_date').str.slice(0, 7))")),
    squash("squash-small", "squash to 800 groups", ["region", "category"], 4),
    squash("squash-large", "squash to 1 million groups", ["customer_id"], 3),
    Job("lookup", "lookup in 100,000 rows, write all", target=4, needs=["sales.csv", "products.csv"],
        penstock=chain("sales.csv", 'process_type = "lookup", joins = { product_id, product_id }',
                       second="products.csv"),
        duckdb=duckdb_forms("sales.csv", "FROM t LEFT JOIN read_csv('products.csv', all_varchar = true) "
                                         "USING (product_id)"),
        polars=polars_forms("sales.csv", ".join(pl.scan_csv('products.csv', infer_schema=False), on='product_id', "
                                         "how='left')")),
    Job("quoted", "quoted CSV: filter, write four columns", target=3, needs=["quoted.csv"],
        penstock=chain("quoted.csv", KEEP, writing="columns = { order_id, customer, price, note }"),
        duckdb=duckdb_forms("quoted.csv", "SELECT order_id, customer, price, note FROM t WHERE quantity::INT > 40"),
        polars=polars_forms("quoted.csv", f".filter({QUANTITY} > 40).select('order_id', 'customer', 'price', 'note')")),
    Job("tiny", "100 rows, one calc", target=3, needs=["small.csv"], counts_import=True,
        penstock=chain("small.csv", 'process_type = "calc", calcs = { { name = amount, value = "quantity * price" } }'),
        duckdb=duckdb_forms("small.csv", "SELECT *, quantity::INT * price::DECIMAL(9, 2) AS amount FROM t"),
        polars=polars_forms("small.csv", f".with_columns(amount={QUANTITY} * {PRICE})")),
    Job("sort", "sort on two text keys, write all", target=3, ordered_by=["region", "customer"],
        penstock=chain("sales.csv", 'process_type = "sort", sort_columns = { region, customer }'),
        duckdb=duckdb_forms("sales.csv", "FROM t ORDER BY region, customer"),
        polars=polars_forms("sales.csv", ".sort('region', 'customer')")),
    Job("join", "join 5 with 4 million unsorted rows, write all", target=2, needs=["shuffled.csv", "shipments.csv"],
        penstock=chain("shuffled.csv", 'process_type = "join", joins = { order_id, order_id }', second="shipments.csv"),
        duckdb=duckdb_forms("shuffled.csv", "FROM t JOIN read_csv('shipments.csv', all_varchar = true) "
                                            "USING (order_id)"),
        polars=[form.replace("'shipments.csv'", "'shipments.csv', infer_schema=False") if "infer" in form else form
                for form in polars_forms("shuffled.csv", ".join(pl.scan_csv('shipments.csv'), on='order_id')")]),
    Job("running", "a running total, write all", target=3,
        penstock=chain("sales.csv", """process_type = "calc",
            calcs = { { name = so_far, value = "so_far + quantity", persistent = true } }"""),
        duckdb=duckdb_forms("sales.csv", "SELECT *, sum(quantity::INT) OVER (ROWS UNBOUNDED PRECEDING) AS so_far "
                                         "FROM t"),
        polars=polars_forms("sales.csv", f".with_columns(so_far={QUANTITY}.cum_sum())")),
]
