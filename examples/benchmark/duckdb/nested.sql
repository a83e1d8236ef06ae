-- Run in the data directory: duckdb < nested.sql
COPY (
  SELECT c.id, customer, {id: a.id, age: a.age, country: a.country} AS account,
         list_transform(items, lambda i: {sku: i.sku, quantity: i.quantity, total_cents: i.quantity * i.price_cents}) AS lines,
         tags, coupon, placed_at
  FROM read_json('carts.jsonl', format = 'newline_delimited', auto_detect = false,
         columns = {id: 'BIGINT', status: 'VARCHAR',
                    customer: 'STRUCT(id BIGINT, name VARCHAR, address STRUCT(country VARCHAR, zip VARCHAR))',
                    items: 'STRUCT(sku VARCHAR, quantity BIGINT, price_cents BIGINT)[]', tags: 'VARCHAR[]',
                    coupon: 'VARCHAR', placed_at: 'TIMESTAMP'}) c
  JOIN read_csv('accounts.csv', auto_detect = false, header = true, quote = '"', escape = '"',
         columns = {id: 'BIGINT', name: 'VARCHAR', age: 'INTEGER', country: 'VARCHAR'}) a
    ON a.id = c.customer.id
  WHERE status <> 'cancelled'
  ORDER BY c.id -- ids ascend in the input, so this is input order
) TO 'out.jsonl' (FORMAT json, TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ');
