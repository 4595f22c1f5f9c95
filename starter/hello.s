; Prints a greeting. Run it with `corewright run hello.s`.

        li r1, greeting
        li r2, 1
loop:   ld r0, [r1]
        test r0
        jz end
        putc r0
        add r1, r2
        jmp loop
end:    halt

greeting:
        .asciz "Hello from starter!\n"
