module headwater.example/examples

go 1.24

require headwater.example/headwater v0.0.0

replace headwater.example/headwater => ../../bindings/go
