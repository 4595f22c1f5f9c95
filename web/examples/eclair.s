        ldi a, 0x8000; ldi d, 0x0000; wrpte     // virtual 0000: ROM
        ldi a, 0xC400; ldi d, 0x8000; wrpte     // virtual 8000: RAM, writable
        ldi a, 0xDC00; ldi d, 0xFC00; wrpte     // virtual FC00: devices
        ldi flags, 4; ldi sp, 0x8000; ldi dp, 0

        ldi al, 'a'; ldi bl, 1; ldi cl, 'f'
again:  call put
        add al, bl
        cmp al, cl
        jmpne again
        ldi al, '\n'; call put
        halt
put:    st al, 0xFC00
        ret
