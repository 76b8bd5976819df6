-- json_value
SELECT id, JSON_VALUE(j, '$.a') a, JSON_VALUE(j, '$.s') b, JSON_VALUE(j, '$.f') c, JSON_VALUE(j, '$.t') d,
  JSON_VALUE(j, '$.z') e, JSON_VALUE(j, '$.l') f, JSON_VALUE(j, '$.l[2].k') g, JSON_VALUE(j, '$[1]') h,
  JSON_VALUE(j, 'lax $.o[''k'']') i, JSON_VALUE(j, '$.l[-2]') j FROM documents;

-- json_value_returning
SELECT id, JSON_VALUE(j, '$.l[0]' RETURNING INTEGER) a, JSON_VALUE(j, '$.t' RETURNING BOOLEAN) b,
  JSON_VALUE(j, '$.f' RETURNING DOUBLE) c, CAST(JSON_VALUE(j, '$.a') AS INT) d FROM documents;

-- json_value_defaults
SELECT id, JSON_VALUE(j, 'lax $.s' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) a,
  JSON_VALUE(j, 'strict $.s' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) b,
  JSON_VALUE(j, '$.s' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) c,
  JSON_VALUE(j, 'lax $.l' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) d,
  JSON_VALUE(j, 'strict $.l' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) e,
  JSON_VALUE(j, 'strict $.z' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) f FROM documents;

-- json_query
SELECT id, JSON_QUERY(j, '$.l') a, JSON_QUERY(j, '$.a') b, JSON_QUERY(j, 'lax $.l[2]') c FROM documents;

-- order_of_keys
SELECT id, JSON_QUERY(j, '$') a FROM documents;

-- json_exists
SELECT id, JSON_EXISTS(j, '$.a') a, JSON_EXISTS(j, '$.z') b, JSON_EXISTS(j, 'lax $.l[1]') c,
  JSON_EXISTS(j, 'strict $.s' TRUE ON ERROR) d, JSON_EXISTS(j, 'lax $.s' TRUE ON ERROR) e,
  JSON_EXISTS(j, 'strict $.s' UNKNOWN ON ERROR) f FROM documents;

-- is_json
SELECT id, j IS JSON a, j IS JSON OBJECT b, j IS JSON ARRAY c, j IS JSON SCALAR d, j IS NOT JSON e FROM documents;

-- nested_columns
SELECT id, tags[1] a, tags[2] b, CARDINALITY(tags) c, parts[1].name d, who.name e, who.age + 1 f,
  counts['k'] g, tags FROM documents;

-- size_of_a_map
SELECT id, CARDINALITY(counts) a FROM documents;
