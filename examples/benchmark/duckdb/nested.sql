-- Run in the data directory: duckdb < nested.sql
COPY (
  SELECT id, customer,
         list_transform(items, lambda i: {sku: i.sku, quantity: i.quantity, total_cents: i.quantity * i.price_cents}) AS lines,
         tags, coupon, placed_at
  FROM read_json('carts.jsonl', format = 'newline_delimited', auto_detect = false,
         columns = {id: 'BIGINT', status: 'VARCHAR',
                    customer: 'STRUCT(id BIGINT, name VARCHAR, address STRUCT(country VARCHAR, zip VARCHAR))',
                    items: 'STRUCT(sku VARCHAR, quantity BIGINT, price_cents BIGINT)[]', tags: 'VARCHAR[]',
                    coupon: 'VARCHAR', placed_at: 'TIMESTAMP'})
  WHERE status <> 'cancelled'
) TO 'out.jsonl' (FORMAT json, TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ');
