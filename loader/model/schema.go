package model

import _ "embed" // For the schema.

//go:embed model.schema.json
var schema string

// Schema returns the JSON Schema of the model file, for editors. It knows keys, types and
// choices; Parse also checks what they mean together.
func Schema() string { return schema }
