-- Run in the data directory: duckdb < flatten.sql
COPY (
  SELECT id, customer.name, customer.address.country, len(items) AS items,
         list_sum(list_transform(items, lambda i: i.quantity * i.price_cents))::BIGINT AS total_cents,
         list_contains(tags, 'gift') AS gift, coupon, placed_at
  FROM read_json('carts.jsonl', format = 'newline_delimited', auto_detect = false,
         columns = {id: 'BIGINT', status: 'VARCHAR',
                    customer: 'STRUCT(name VARCHAR, address STRUCT(country VARCHAR))',
                    items: 'STRUCT(quantity BIGINT, price_cents BIGINT)[]', tags: 'VARCHAR[]',
                    coupon: 'VARCHAR', placed_at: 'TIMESTAMP'})
  WHERE status <> 'cancelled'
) TO 'out.csv' (HEADER, TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ');
