// Follows one beat, which the solver picks, through a delay line of four slots. What holds for any
// one beat holds for all: it leaves unchanged, in its turn, neither early nor late.
//
// Assumes nothing of the sender or the receiver, and a delay that stays as it is.
module jostle_delayer_proof #(
    parameter bit PORTS_ONLY = 0  // Leaves out what only the induction needs.
) (
    input logic       aclk,
    input logic       in_valid,
    input logic [1:0] in_beat,
    input logic       out_ready,
    input logic       pick
);
  localparam int SLOTS = 4;

  (* anyconst *) logic [2:0] delay;
  logic aresetn = 1'b0;
  logic in_ready, out_valid;
  logic [1:0] out_beat;

  jostle_delayer_line #(
      .WIDTH(2),
      .DEPTH_LOG2(2),
      .DELAY_BITS(3)
  ) dut (
      .*
  );

  // What the ports show.
  logic followed, waiting;
  logic [1:0] sent, offered;
  logic [2:0] held, ahead, waited;
  wire [2:0] latency = delay < 3 ? 3'd3 : delay;
  wire enters = in_valid && in_ready;
  wire leaves = out_valid && out_ready;
  wire is_offered = followed && ahead == 0 && out_valid;

  always_ff @(posedge aclk) begin
    aresetn <= 1'b1;
    waiting <= aresetn && out_valid && !out_ready;
    offered <= out_beat;
    held <= aresetn ? held + enters - leaves : '0;
    if (!aresetn || (is_offered && out_ready)) begin
      followed <= 1'b0;
    end else if (followed) begin
      ahead <= ahead - leaves;
      if (waited != 7) waited <= waited + 1'b1;
    end else if (enters && pick) begin
      {followed, sent, ahead, waited} <= {1'b1, in_beat, held - leaves, 3'd1};
    end
  end

  always_comb
    if (aresetn) begin
      offer_held : assert (!waiting || (out_valid && out_beat == offered));
      nothing_invented : assert (!out_valid || held != 0);
      unchanged_and_in_order : assert (!is_offered || out_beat == sent);
      never_early : assert (!is_offered || waited >= latency);
      never_late : assert (!followed || waited < latency || out_valid);
      ready_until_full : assert (in_ready || held >= SLOTS);

      leaves_on_time : cover (is_offered && waited == latency && delay == 6);
      fills_up : cover (held == SLOTS + 1);
      streams : cover (enters && leaves && held == SLOTS && delay == SLOTS);
    end

  // The rest ties the line's state to the above, for the induction. The test drives the probes.
  logic [2:0] probe_head, probe_ripe, probe_tail, probe_now, probe_stamp;
  logic probe_has_stamp;
  logic [2*SLOTS-1:0] probe_beats;
  logic [3*SLOTS-1:0] probe_stamps;

  wire [2:0] stored = probe_tail - probe_head;
  wire [2:0] ripened = probe_ripe - probe_head;
  wire [2:0] unripe = probe_tail - probe_ripe;
  wire [2:0] place = ahead - out_valid;
  wire [1:0] slot = probe_head + place;

  function automatic logic [2:0] age_in(input logic [1:0] index);
    age_in = probe_now - probe_stamps[3*index+:3];
  endfunction

  always_comb
    if (aresetn && !PORTS_ONLY) begin
      assert (stored <= SLOTS && ripened <= stored && held == stored + out_valid);
      assert (ripened == 0 || out_valid);
      assert (probe_has_stamp == (unripe != 0 && age_in(probe_ripe) > 1));
      assert (!probe_has_stamp || probe_stamp == probe_stamps[3*probe_ripe[1:0]+:3]);
      for (int older = 0; older < SLOTS; older++) begin
        if (older < unripe)
          assert (age_in(probe_ripe + older) != 0 && age_in(probe_ripe + older) < latency);
        if (older + 1 < unripe)
          assert (age_in(probe_ripe + older) > age_in(probe_ripe + older + 1));
      end
      assert (!followed || ahead < held);
      if (followed && !is_offered) begin
        assert (probe_beats[2*slot+:2] == sent);
        assert (place < ripened ? waited >= latency : waited == age_in(slot));
      end
    end
endmodule
