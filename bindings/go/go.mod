module headwater.example/headwater

go 1.24
