"""The benchmark's input files, as DuckDB statements. Every value comes from a hash of its row's number."""

ROWS = 5_000_000

MACROS = """
CREATE MACRO draw(i, salt, n) AS (hash(hash(i) // 16 + salt) % n)::BIGINT;
CREATE MACRO pick(i, salt, words) AS words[1 + draw(i, salt, len(words))];
CREATE MACRO person(i) AS
    pick(i, 21, ['Ada', 'Bernard', 'Chloe', 'Dmitri', 'Elena', 'Farid', 'Grace', 'Hiroshi', 'Ines', 'Jo', 'Katarina'])
    || ' ' || pick(i, 22, ['Ander', 'Brook', 'Carl', 'Davi', 'Erik', 'Fair', 'Gold', 'Hart', 'Iver', 'John', 'King'])
    || pick(i, 23, ['a', 'e', 'i', 'o', 'an', 'el', 'in', 'or', 'us', ''])
    || pick(i, 24, ['son', 'field', 'berg', 'ley', 'man', 'ton', 'wood', 'ez', 'ski', 'stein', 'ford', 'well']);
CREATE MACRO remark(i) AS
    pick(i, 31, ['leave at dock', 'call first', 'fragile', 'repeat order', 'back order', 'gift', 'urgent'])
    || ' ' || pick(i, 32, ['am', 'pm', 'before noon', 'gate 4', 'by courier']);
"""


def sales(rows: int, note: str = "remark(i)") -> str:
    return f"""
    SELECT 10000000 + i AS order_id, strftime(DATE '2020-01-01' + draw(i, 1, 1826)::INT, '%Y-%m-%d') AS order_date,
        'C' || (1000000 + draw(i, 2, 1000000)) AS customer_id, person(draw(i, 2, 1000000)) AS customer,
        pick(i, 3, ['North', 'South', 'East', 'West', 'Central', 'Coast', 'Islands', 'Highlands']) AS region,
        'Dept ' || draw(i, 4, 100) AS category, 'P' || (100000 + draw(i, 5, 100000)) AS product_id,
        1 + draw(i, 6, 100) AS quantity, ((50 + draw(i, 7, 49950)) / 100)::DECIMAL(9, 2) AS price,
        (draw(i, 8, 2000) / 100)::DECIMAL(9, 2) AS freight, {note} AS note
    FROM range({rows}) t(i)"""


AWKWARD_NOTE = """CASE draw(i, 9, 10) WHEN 0 THEN remark(i) || chr(10) || 'see file' WHEN 1 THEN 'the 3" size, ' ||
    remark(i) WHEN 2 THEN 'said "' || remark(i) || '"' WHEN 3 THEN remark(i) ELSE replace(remark(i), ' ', ', ') END"""

MAKERS = {
    "sales.csv": f"COPY ({sales(ROWS)}) TO 'sales.csv'",
    "small.csv": f"COPY ({sales(100)}) TO 'small.csv'",
    "quoted.csv": f"COPY ({sales(ROWS, AWKWARD_NOTE)}) TO 'quoted.csv' (FORCE_QUOTE (customer, note))",
    "products.csv": """COPY (SELECT 'P' || (100000 + i) AS product_id, 'Item ' || draw(i, 1, 1000000) AS product,
        person(i) AS buyer, (draw(i, 2, 30000) / 100)::DECIMAL(9, 2) AS cost
        FROM range(100000) t(i) ORDER BY hash(i)) TO 'products.csv'""",
    "shipments.csv": f"""COPY (SELECT 10000000 + i AS order_id, pick(i, 41, ['Road', 'Rail', 'Air']) AS carrier,
        'T' || draw(i, 42, 1000000000) AS tracking FROM range({ROWS}) t(i) WHERE i % 5 > 0 ORDER BY hash(i))
        TO 'shipments.csv'""",
    "shuffled.csv": f"COPY ({sales(ROWS)} ORDER BY hash(i + 1)) TO 'shuffled.csv'",
}
