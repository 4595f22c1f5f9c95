#error "threads are not supported: the machine runs one program"
