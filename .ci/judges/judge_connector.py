"""Has Snowflake's Python connector sign in to `stagelift serve`, load a file, and read it back."""

import json
import pathlib
import secrets
import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

from served import refused, serve  # First, so that its hook covers the connector's import.
from verdict import Verdict

import snowflake.connector

INDIA = timezone(timedelta(hours=5, minutes=30))

# A column's type, its cell in the file, and the value that Python must get.
CELLS = [
    ("NUMBER(38,0)", "-12345678901234567890123456789012345678", -12345678901234567890123456789012345678),
    ("NUMBER(10,2)", "-0.5", Decimal("-0.50")),
    ("FLOAT", "1.5e-3", 0.0015),
    ("VARCHAR", '"Zoë, ""it\'s"""', 'Zoë, "it\'s"'),
    ("BOOLEAN", "true", True),
    ("BOOLEAN", "false", False),
    ("DATE", "2024-02-29", date(2024, 2, 29)),
    ("DATE", "1969-07-20", date(1969, 7, 20)),
    ("TIME", "23:59:58.123456", time(23, 59, 58, 123456)),
    ("TIMESTAMP_NTZ", "2024-02-29 12:34:56.789", datetime(2024, 2, 29, 12, 34, 56, 789000)),
    ("TIMESTAMP_NTZ", "1969-07-20 20:17:40", datetime(1969, 7, 20, 20, 17, 40)),
    ("TIMESTAMP_NTZ", "1969-07-20 20:17:40.25", datetime(1969, 7, 20, 20, 17, 40, 250000)),
    ("TIMESTAMP_NTZ", "1969-12-31 23:59:59.25", datetime(1969, 12, 31, 23, 59, 59, 250000)),
    ("TIMESTAMP_TZ", "2024-02-29 12:34:56.789 +05:30", datetime(2024, 2, 29, 12, 34, 56, 789000, INDIA)),
    ("TIMESTAMP_TZ", "1969-07-20 20:17:40.25 +05:30", datetime(1969, 7, 20, 20, 17, 40, 250000, INDIA)),
    # The session's zone is America/Los_Angeles.
    ("TIMESTAMP_LTZ", "2024-02-29 12:00:00 +00:00", datetime(2024, 2, 29, 4, tzinfo=timezone(timedelta(hours=-8)))),
    ("BINARY", "00FF10", b"\x00\xff\x10"),
    ("NUMBER(38,0)", "", None),
]


def exactly(value):
    """Tells apart what == does not: 1 from True, 0.5 from 0.50, and one instant in two zones."""
    if isinstance(value, bytearray):
        value = bytes(value)
    return type(value).__name__, str(value)


def connect(entry, password):
    connection = snowflake.connector.connect(
        **entry, password=password, login_timeout=10, network_timeout=10,
        platform_detection_timeout_seconds=0.0, disable_ocsp_checks=True,
        session_parameters={"CLIENT_TELEMETRY_ENABLED": False},
    )
    connection.telemetry_enabled = False
    return connection


def refusal(work):
    try:
        work()
    except snowflake.connector.Error as error:
        return error
    return None


def load_and_read(verdict, connection):
    def rows(sql):
        return connection.cursor(snowflake.connector.DictCursor).execute(sql).fetchall()

    file = pathlib.Path("cells.csv").resolve()
    file.write_text(",".join(cell for _, cell, _ in CELLS) + "\n", encoding="utf-8")
    rows("CREATE STAGE landing")
    rows(f"CREATE TABLE cells ({', '.join(f'c{i} {kind}' for i, (kind, _, _) in enumerate(CELLS))})")

    put = rows(f"PUT 'file://{file}' @landing/in/")
    verdict.equal("PUT", [(r["target"], r["status"]) for r in put], [("cells.csv.gz", "UPLOADED")])
    listed = rows("LIST @landing")
    verdict.equal("LIST", [(r["name"], type(r["size"])) for r in listed], [("landing/in/cells.csv.gz", int)])
    copy = "COPY INTO cells FROM @landing/in/ FILE_FORMAT = (TYPE = CSV FIELD_OPTIONALLY_ENCLOSED_BY = '\"')"
    verdict.equal("COPY", [(r["status"], r["rows_loaded"]) for r in rows(copy)], [("LOADED", 1)])
    rows(copy)
    verdict.equal("rows after a second COPY", rows("SELECT COUNT(*) AS n FROM cells"), [{"N": 1}])

    for (kind, cell, want), got in zip(CELLS, rows("SELECT * FROM cells")[0].values(), strict=True):
        verdict.equal(f"{kind} {cell}", exactly(got), exactly(want))
    verdict.equal("VARIANT", json.loads(rows("""SELECT PARSE_JSON('{"a":[1,null]}') AS v""")[0]["V"]), {"a": [1, None]})

    error = refusal(lambda: rows("SELECT * FROM absent"))
    verdict.equal("a missing table", (type(error), getattr(error, "errno", None)), (snowflake.connector.ProgrammingError, 2003))


def main(binary):
    password = secrets.token_hex(16)
    with Verdict("python connector") as verdict, serve(binary, password) as entry:
        error = refusal(lambda: connect(entry, "wrong").close())
        verdict.check("password" in str(error), f"a wrong password gave {error!r}")
        with connect(entry, password) as connection:
            load_and_read(verdict, connection)
        verdict.equal("other hosts that the connector tried", refused, [])


if __name__ == "__main__":
    main(*sys.argv[1:])
