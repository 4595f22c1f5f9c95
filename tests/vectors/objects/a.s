start: jmp show
.res 2
.memory ram
.cell 1
