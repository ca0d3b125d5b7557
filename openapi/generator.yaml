# Settings of openapi-python-client, which scripts/openapi runs.
literal_enums: true
docstrings_on_attributes: true
post_hooks: []
content_type_overrides:
  application/vnd.apache.parquet: application/octet-stream
  application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: application/octet-stream
  image/png: application/octet-stream
  image/svg+xml: application/octet-stream
# A module named as one of its class's fields gives code that fails type checks.
class_overrides:
  Centres: { module_name: centre_list }
  Probabilities: { module_name: probability_table }
