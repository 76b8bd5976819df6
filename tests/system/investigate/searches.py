"""Searches, which the page's script and the console's server must answer alike."""

ALERTS = """
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, street TEXT, kwh DOUBLE PRECISION)
  WITH (event_time = 'ts');
CREATE VIEW alerts AS SELECT meter, street, kwh FROM readings;
"""

ROWS = f"""ts,meter,street,kwh
1,137,Mill Lane,0
2,1370,Mill Lane,7
3,7,Quay Road,0.7
4,137,Quay Road,17
5,{2**53},Dock 7,
6,{2**53 + 1},Dock 70,2.5
"""

# The numbers of the results that each finds, newest first.
SEARCHES = {
    "meter=137": [4, 1],
    "METER = 137  quay": [4],
    "meter=137 kwh=0": [1],
    'street="Mill Lane" kwh=7.0': [2],
    "street=Mill": [],
    "7": [5, 3, 2],
    f"meter={2**53 + 1}": [6],
    "kwh=NULL": [5],
    "alerts:3 road": [3],
    "00:00:02": [2],
    "( [": [],
    "alerts:2": [2],
    "1970-01-01 'dock 7'": [5],
    "mil": [2, 1],
    "ill": [],
    "ale kwh=2.50": [6],
    "meter=": [6, 5, 4, 3, 2, 1],
}
