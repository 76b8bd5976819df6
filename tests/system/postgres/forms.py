"""The grammar of random expressions: for each kind of value, the forms that give one.

`{kind}` stands for an expression of that kind. After `=>` comes PostgreSQL's spelling, with the
arguments by number, where it needs a cast or docs/sql-expressions.md states a difference.
"""

# What PostgreSQL needs for the differences that the manual states.
POSTGRES_FUNCTIONS = """
CREATE FUNCTION round_away(x float8) RETURNS float8 LANGUAGE plpgsql AS $$ BEGIN
  RETURN CASE WHEN abs(x - trunc(x)) = 0.5 THEN trunc(x) + sign(x) ELSE round(x) END; END $$;
CREATE FUNCTION finite_or_nan(x float8) RETURNS float8 LANGUAGE plpgsql AS $$ BEGIN
  RETURN CASE WHEN abs(x) = 'Infinity' THEN 'NaN' ELSE x END; END $$;
CREATE FUNCTION add_fixed_days(t timestamptz, i interval) RETURNS timestamptz LANGUAGE plpgsql AS $$
  BEGIN RETURN (t AT TIME ZONE 'UTC' + i) AT TIME ZONE 'UTC'; END $$;
"""


def forms(text: str) -> list[str]:
    return [form.strip() for line in text.strip().splitlines() for form in line.split(" ; ")]


FORMS = {
    "int": forms("""
        {int} + {int} ; {int} - {int} ; {int} * {int} ; {int} / {int} ; {int} % {int} ; - {int}
        {int} & {int} ; {int} | {int} ; {int} # {int} ; ~ {int} ; {int} + {quoted_digits}
        {int} << {small} ; {int} >> {small} ; abs({int}) ; mod({int}, {int})
        {real}::bigint ; {text}::bigint
        sign({int}) => sign({0})::bigint
        {bool}::bigint => {0}::int::bigint
        length({text}) => length({0})::bigint
        char_length({text}) => char_length({0})::bigint
        octet_length({text}) => octet_length({0})::bigint
        length({bytes}) => length({0})::bigint
        strpos({text}, {text}) => strpos({0}, {1})::bigint
        position({text} IN {text}) => position({0} IN {1})::bigint
    """),
    "real": forms("""
        {real} + {real} ; {real} - {int} ; {real} * {real} ; {real} / {real} ; {int} / {real}
        - {real} ; {real} ^ {real} ; {int} ^ {small} ; power({real}, {real}) ; pow({real}, {int})
        abs({real}) ; sign({real}) ; ceil({real}) ; ceiling({int}) ; floor({real}) ; trunc({real})
        sqrt({real}) ; cbrt({real}) ; exp({real}) ; ln({real}) ; log({real}) ; log10({real})
        asin({real}) ; acos({real}) ; atan({real}) ; atan2({real}, {real}) ; radians({real})
        degrees({plain}) ; pi() ; {int}::float8 ; {text}::float8 ; coalesce({int}, {real})
        round({real}) => round_away({0})
        sin({real}) => sin(finite_or_nan({0}))
        cos({real}) => cos(finite_or_nan({0}))
        tan({real}) => tan(finite_or_nan({0}))
        extract({time_field} FROM {time}) => extract({0} FROM {1})::float8
        extract({interval_field} FROM {interval}) => extract({0} FROM {1})::float8
        extract(hour FROM {interval}) => extract(hour FROM {0})::float8
        extract(day FROM {interval}) => extract(day FROM {0})::float8
        date_part('minute', {interval}) ; date_part('hour', {time})
        date_part('{truncated_field}', {time_column} AT TIME ZONE {zone})
    """),
    "text": forms("""
        {text} || {text} ; {text} || {int} ; {real} || {text} ; {text} || {bool}
        concat({text}, {int}, {bool}) ; concat({real}, {bytes}) ; concat_ws({text}, {text}, {bool})
        lower({text}) ; upper({text}) ; reverse({text}) ; repeat({text}, {small})
        substring({text} FROM {small}) ; substring({text} FROM {small} FOR {small})
        substring({text} FOR {small}) ; substring({text} FROM {quoted_digits})
        substr({text}, {small}, {small}) ; substr({text}, {quoted_digits})
        substring({text}, {small}, {quoted_digits}) ; left({text}, {small}) ; right({text}, {small})
        trim({text}) ; trim({side} {text} FROM {text}) ; btrim({text}, {text}) ; ltrim({text})
        rtrim({text}, {text}) ; lpad({text}, {small}) ; lpad({text}, {small}, {text})
        rpad({text}, {small}, {text}) ; replace({text}, {text}, {text})
        split_part({text}, {text}, {small}) ; {int}::text ; {real}::text ; {bool}::text
        {bytes}::text
    """),
    "bool": forms("""
        {bool} AND {bool} ; {bool} OR {bool} ; NOT {bool} ; {bool} IS {not} {truth}
        {int} {comparison} {real} ; {text}::boolean ; starts_with({text}, {text})
        {text} {not} LIKE {pattern} ; {text} {not} ILIKE {pattern}
        {text} LIKE {pattern} ESCAPE '' ; {time} {comparison} {quoted_time}
        {interval} {comparison} {quoted_interval}
        {time_column} AT TIME ZONE {zone} {comparison} TIMESTAMP '2024-02-29 14:00'
        {time_column} AT TIME ZONE {zone} BETWEEN '2024-02-29 14:00' AND '2024-03-31 02:30'
        {int}::boolean => {0} <> 0
        isnan({real}) => {0} = 'NaN'
    """),
    "bytes": forms("{bytes} || {bytes} ; {bytes_text}::bytea"),
    "time": forms("""
        date_trunc('{truncated_field}', {time}) ; date_trunc('{truncated_field}', {time}, {zone})
        date_bin({step}, {time}, {time}) ; date_bin({step}, {time}, {quoted_time})
        to_timestamp({seconds}) ; {time_text}::timestamptz ; TIMESTAMPTZ {quoted_time}
        {time}::text::timestamptz
        {time} + {interval} => add_fixed_days({0}, {1})
        {time} - {interval} => add_fixed_days({0}, -{1})
    """),
    "interval": forms("""
        {time} - {time} ; {interval} + {interval} ; {interval} - {interval} ; - {interval}
        {interval} * {factor} ; {small} * INTERVAL '7 hours' ; {interval} / {factor}
        {interval_text}::interval ; INTERVAL {quoted_digits} {unit}
    """),
    "pattern": forms("{pattern} || {pattern}"),
}

for kind in ("int", "real", "text", "bool", "bytes", "time", "interval"):
    # In a WHEN, Headwater skips what follows a NULL in an AND, so nothing there may fail.
    FORMS[kind] += forms(
        """
        CASE WHEN {bool} IS TRUE THEN {T} ELSE {T} END
        CASE WHEN {T_leaf} {comparison} {T_leaf} AND {bool_leaf} OR {bool_leaf} THEN {T} END
        CASE {int} WHEN {int} THEN {T} END
        coalesce({T}, {T}) ; nullif({T}, {T}) ; greatest({T}, {T}) ; least({T}, {T}, {T})
        """.replace("{T", "{" + kind)
    )
    # PostgreSQL computes a whole IN list first, so its items are leaves, which cannot fail.
    FORMS["bool"] += forms(
        """
        {T} {comparison} {T} ; {T} IS {not} NULL ; {T} IS {not} DISTINCT FROM {T}
        {T} {not} BETWEEN {T} AND {T} ; {T} BETWEEN SYMMETRIC {T_leaf} AND {T_leaf}
        {T} {not} IN ({T_leaf}, {T_leaf}, {T_leaf})
        """.replace("{T", "{" + kind)
    )

# PostgreSQL has these only for exact decimals, so the last digits may differ. They are never
# arguments of other forms, which could magnify that.
INEXACT_FORMS = forms("""
    round({plain}, {small}) => round({0}::numeric, {1})
    trunc({plain}, {small}) => trunc({0}::numeric, {1})
    log({plain}, {plain}) => log({0}::numeric, {1}::numeric)
    {plain} % {factor} => {0}::numeric % {1}::numeric
""")
