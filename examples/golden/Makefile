# `make` checks tiny.sv against tiny.isa; `make FAULTY=1` plants a fault in it first.
FAULTY = 0
LIBRARY_FOLDER = $(shell pkg-config --variable=libdir corewright)

check:
	verilator --cc --exe --build --Mdir build$(FAULTY) -GFAULTY=$(FAULTY) tiny.sv $(CURDIR)/bench.cpp \
	    -CFLAGS "$(shell pkg-config --cflags corewright)" \
	    -LDFLAGS "$(LDFLAGS) $(shell pkg-config --libs corewright) -Wl,-rpath,$(LIBRARY_FOLDER)" >/dev/null
	build$(FAULTY)/Vtiny
.PHONY: check
