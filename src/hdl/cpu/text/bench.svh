  // +image=FILE  the program: lines of a kind, an address and a value
  // +trace=FILE  what each step did, for `corewright run --check-trace`
  // +vcd=FILE    waves
  // +waits=N     wait states for each access
  // +steps=N     stops after that many
  // +lock_step   the trace goes to standard output, and answers come from standard input
  localparam int STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001, STDERR = 32'h8000_0002;
  localparam int ENTRY = 'h100, IMAGE_START = 'h101, IMAGE_END = 'h102, REGISTER = 'h103;
  localparam int PATIENCE = 20_000_000;  // clocks in which nothing is heard of the core

  string bench_path;
  logic [63:0] bench_kind, bench_at, bench_value;
  longint bench_clocks = 0, bench_limit;
  int bench_file, bench_waits, bench_waited = 0, bench_silence = 0, bench_got, bench_age = 0;
  bit bench_is_locked, bench_runs = 0, bench_is_set = 0, bench_has_answer = 0;

  task open_image;
    if (!$value$plusargs("image=%s", bench_path)) bench_path = "program.image";
    bench_file = $fopen(bench_path, "r");
    if (bench_file == 0) $fatal(1, "cannot read the program's image");
  endtask

  initial begin
    is_over = 0;
    host_answer = 0;
    image_start = 0;
    image_end = 0;
    bench_is_locked = $test$plusargs("lock_step") != 0;
    if (!$value$plusargs("waits=%d", bench_waits)) bench_waits = 0;
    if (!$value$plusargs("steps=%d", bench_limit)) bench_limit = -1;
    if ($value$plusargs("trace=%s", bench_path)) trace = $fopen(bench_path, "w");
    if (bench_is_locked) trace = STDOUT;
    if (trace != 0) $fwrite(trace, "complete\n");
    if ($value$plusargs("vcd=%s", bench_path)) begin
      $dumpfile(bench_path);
      $dumpvars(0, core);
    end
    open_image;
    while ($fscanf(bench_file, "%h %h %h", bench_kind, bench_at, bench_value) == 3)
      case (int'(bench_kind))
        ENTRY: entry = bench_value[$bits(entry)-1:0];
        IMAGE_START: image_start = bench_value[$bits(image_start)-1:0];
        IMAGE_END: image_end = bench_value[$bits(image_end)-1:0];
        default: ;
      endcase
    $fclose(bench_file);
  end

  assign rst = bench_age < 2;
  assign pause = !bench_is_set;
  assign host_is_done = host_request && (host_service <= 2 || bench_has_answer);
  assign ready = rst || !uses_memory || bench_waited == bench_waits;

  // The registers come first in the image, and take a clock each.
  task set_next_register;
    bench_got = $fscanf(bench_file, "%h %h %h", bench_kind, bench_at, bench_value);
    if (bench_got == 3 && int'(bench_kind) == REGISTER) set_register(int'(bench_at), bench_value);
    else bench_is_set <= 1;
  endtask

  task serve;
    bench_value = 0;
    if (host_service <= 2) begin
      if (trace != 0 && bench_runs) $fwrite(trace, "out=%h\n", host_value);
      if (!bench_is_locked)
        case (host_service)
          0: $write("%0d\n", host_value);
          1: $write("%0d\n", $signed(host_value));
          default: $write("%c", host_value[7:0]);
        endcase
    end else if (bench_is_locked) begin
      $fwrite(trace, "ask=%0d\n", host_service);
      $fflush(trace);
      if ($fscanf(STDIN, "%h", bench_value) != 1) is_over <= 1;
    end else if (host_service == 3) begin
      bench_value = 64'($fgetc(STDIN));
    end else if (host_service == 4) begin
      if ($fscanf(STDIN, "%d", bench_value) != 1) $fatal(1, "the input has no number");
    end else begin
      bench_value = 64'(host_service == 5);
    end
    host_answer <= bench_value[$bits(host_answer)-1:0];
  endtask

  task trace_step;
    $fwrite(trace, "%h", here);
    trace_registers;
    if (stopped) begin
      $fwrite(trace, " ");
      write_stop(trace);
      if (stop_code == 0) $fwrite(trace, " status=%h", exit_status);
    end
    $fwrite(trace, " clocks=%0h\n", bench_clocks);
  endtask

  always @(posedge clk) begin
    if (rst) bench_age <= bench_age + 1;
    bench_waited <= ready ? 0 : bench_waited + 1;
    bench_clocks <= bench_clocks + 64'(bench_is_set);
    bench_silence <= retired || host_request ? 0 : bench_silence + 1;
    if (bench_silence == PATIENCE) $fatal(1, "the core does not finish an instruction");
    if (ready && !rst && !is_over) begin
      if (trace != 0 && bench_runs) trace_stores;
      bench_has_answer <= host_request && !host_is_done;
      if (host_request && !bench_has_answer) serve;
      if (bench_runs && !bench_is_set) set_next_register;
      if (retired && !bench_runs) begin
        open_image;
        bench_runs <= 1;
      end else if (retired) begin
        if (trace != 0) trace_step;
        steps = steps + 1;
      end
      if (trace != 0 && bench_runs) trace_files;
      if ((retired && stopped) || steps == bench_limit) begin
        if (stopped && stop_code != 0 && !bench_is_locked) begin
          write_stop(STDERR);
          $fwrite(STDERR, " at %h\n", here);
        end
        if (trace != 0) $fflush(trace);
        is_over <= 1;
      end
    end
  end
