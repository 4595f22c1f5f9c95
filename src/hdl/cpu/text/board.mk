# The part, for nextpnr-ice40. Give the board's pins as `make PINS=board.pcf`.
PART = --hx8k --package ct256
MHZ = 12
PINS =

$(NAME).asc: $(NAME).json $(PINS)
	nextpnr-ice40 $(PART) --freq $(MHZ) $(if $(PINS),--pcf $(PINS)) --json $< --asc $@ \
	  --quiet --log place.log
	@grep -h 'ICESTORM_LC: \|ICESTORM_RAM: ' place.log | head -2
	@grep -h 'Max frequency' place.log | tail -1

$(NAME).json: $(NAME)_core.sv $(NAME)_top.sv $(wildcard *.hex)
	yosys -q -l synthesis.log -p 'read_verilog -sv -defer $(NAME)_core.sv $(NAME)_top.sv' \
	  -p 'hierarchy -top $(NAME)_top -chparam CLOCK_HZ $(MHZ)000000' \
	  -p 'synth_ice40 -abc9 -json $@'

$(NAME).bin: $(NAME).asc
	icepack $< $@

# Runs the program in Icarus, and writes run.trace.
run: $(NAME).vvp
	@vvp -n $< +trace=run.trace

$(NAME).vvp: $(NAME)_core.sv $(NAME)_bench.sv
	iverilog -g2012 -o $@ $^

lint:
	verilator --lint-only --top-module $(NAME)_top $(NAME)_core.sv $(NAME)_top.sv

.PHONY: run lint
.DELETE_ON_ERROR:
