version: 1
table: orders
source: "@inbox/orders/"
pattern: "*.csv"
format: {type: csv, delimiter: ";", header: true}
columns:
  - {name: ORDER_ID, from: [Order ID, id], type: "NUMBER(38,0)"}
  - {name: PLACED_ON, from: placed, type: DATE, format: DD/MM/YYYY}
  - {name: AMOUNT, type: "NUMBER(12,2)", decimal: ",", thousands: ".", nulls: NA}
  - {name: PAID, type: BOOLEAN}
  - {name: EMAIL, expr: "lower({email})", type: VARCHAR}
  - {name: AT, type: TIMESTAMP_TZ}
  - {name: DAY, from_path: dt, type: DATE}
ignore: [debug]
hooks:
  after:
    - sql: "select count(*) from {table}"
      transaction: false
