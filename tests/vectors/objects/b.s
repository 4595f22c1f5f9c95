show: out value
hlt
.memory ram
value: .cell 0x987654321
