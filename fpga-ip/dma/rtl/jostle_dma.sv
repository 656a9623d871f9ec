// An AXI4 traffic master that times each of its transactions, or each frame of a stream. See docs/reference/dma-ip.md.
//
// Assumes one clock for both ports, and a reset that the slave on m_axi shares: a reset
// abandons the bursts in flight. jostle_dma_regs is generated from jostle_dma.rdl.
module jostle_dma #(
    parameter int SAMPLES_LOG2   = 12,  // Keeps 2**SAMPLES_LOG2 samples per run; 1 to 16.
    parameter int BINS_LOG2      = 8,   // The histogram has 2**BINS_LOG2 bins; 1 to 12.
    parameter int IN_FLIGHT_LOG2 = 4,   // Up to 2**IN_FLIGHT_LOG2 transactions in flight; 1 to 4.
    parameter int LATENCY_BITS   = 32,  // Width at which a latency saturates; 2 to 32.
    parameter int COUNTER_BITS   = 32   // The same for COMPLETED, ELAPSED and the bins; 2 to 32.
) (
    input  logic aclk,
    input  logic aresetn,  // Synchronous, active low.
    output logic irq,      // High while IRQ.enable is set, with STATUS.done or count_reached.
    output logic trigger,  // For an ILA: one pulse, two cycles before a run's first address.

    // The registers: an AXI4-Lite slave.
    input  logic [11:0] s_axil_awaddr,
    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    output logic [ 1:0] s_axil_bresp,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    input  logic [11:0] s_axil_araddr,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,

    // The traffic: an AXI4 master, sized for a ZynqMP HP port.
    output logic [  5:0] m_axi_awid,
    output logic [ 48:0] m_axi_awaddr,
    output logic [  7:0] m_axi_awlen,
    output logic [  2:0] m_axi_awsize,
    output logic [  1:0] m_axi_awburst,
    output logic         m_axi_awlock,
    output logic [  3:0] m_axi_awcache,
    output logic [  2:0] m_axi_awprot,
    output logic [  3:0] m_axi_awqos,
    output logic         m_axi_awvalid,
    input  logic         m_axi_awready,
    output logic [127:0] m_axi_wdata,
    output logic [ 15:0] m_axi_wstrb,
    output logic         m_axi_wlast,
    output logic         m_axi_wvalid,
    input  logic         m_axi_wready,
    input  logic [  5:0] m_axi_bid,
    input  logic [  1:0] m_axi_bresp,
    input  logic         m_axi_bvalid,
    output logic         m_axi_bready,
    output logic [  5:0] m_axi_arid,
    output logic [ 48:0] m_axi_araddr,
    output logic [  7:0] m_axi_arlen,
    output logic [  2:0] m_axi_arsize,
    output logic [  1:0] m_axi_arburst,
    output logic         m_axi_arlock,
    output logic [  3:0] m_axi_arcache,
    output logic [  2:0] m_axi_arprot,
    output logic [  3:0] m_axi_arqos,
    output logic         m_axi_arvalid,
    input  logic         m_axi_arready,
    input  logic [  5:0] m_axi_rid,
    input  logic [127:0] m_axi_rdata,
    input  logic [  1:0] m_axi_rresp,
    input  logic         m_axi_rlast,
    input  logic         m_axi_rvalid,
    output logic         m_axi_rready
);
  localparam logic [2:0] BEAT_BYTES_LOG2 = 3'd4;
  localparam logic [1:0] BURST_INCR = 2'b01, OP_BOTH = 2'd3;

  // Icarus has no $error at elaboration, but every tool stops at a module that does not exist.
  if (SAMPLES_LOG2 < 1 || SAMPLES_LOG2 > 16 || BINS_LOG2 < 1 || BINS_LOG2 > 12
      || IN_FLIGHT_LOG2 < 1 || IN_FLIGHT_LOG2 > 4 || LATENCY_BITS < 2 || LATENCY_BITS > 32
      || COUNTER_BITS < 2 || COUNTER_BITS > 32) begin : refused
    jostle_dma_parameter_out_of_range see_the_parameter_list ();
  end

  // Register fields. Here and below, a net reaches the ports of the same name through `.*`.
  logic ctrl_start, ctrl_stop, ctrl_trigger, status_done, irq_enable, mode_time_writes;
  logic cycles_lo_read, sample_latency_read;
  logic [1:0] mode_op;
  logic [2:0] attr_prot;
  logic [3:0] attr_cache, attr_qos;
  logic [4:0] hist_shift;
  logic [5:0] attr_id;
  logic [7:0] mode_in_flight;
  logic [16:0] base_hi, dest_hi;
  logic [31:0] base_lo, dest_lo, pages, stride, payload, gap, count;
  logic [31:0] cycles_hi, completed, writes_completed, elapsed, min, max, hist_index, hist_count;
  logic [31:0] sample_count, sample_index, sample_start, sample_latency;
  logic [63:0] cycles, sum;

  // Those of a stream.
  logic mode_stream, status_count_reached, moved_lo_read;
  logic [15:0] moved_hi;
  logic [19:0] lines, line_beats;
  logic [31:0] period, period_fraction, line_time, line_time_fraction, beat_time, beat_time_fraction;
  logic [31:0] fifo_beats, deadline, delay;
  logic [31:0] frames, fifo_misses, late_frames, missed_frames, fifo_peak, unfinished_age;
  logic [47:0] moved;

  // The course of a stream.
  logic live, first_release, frame_released, device_beat, deadline_due, frame_ends, overlaps;
  logic stream_saturates;
  logic [47:0] released_at;
  logic [31:0] frame_peak;

  // The course of a run.
  logic starting, busy, running, stopping, drained, ending, refusing, clear, clearing;

  // Measurements, on their way from the engine to the results.
  logic opens, finish, write_closes, timed_closes, measured;
  logic [47:0] now, timed_opened_at;
  logic [31:0] start, latency;
  logic bus_error, sample_drops, latency_saturates, total_saturates, bin_saturates;

  // Every burst of a run has the same ID, and only the upper bit of a response marks an error.
  logic unused_inputs;
  assign unused_inputs = ^{m_axi_bid, m_axi_rid, m_axi_bresp[0], m_axi_rresp[0]};

  assign {m_axi_awid, m_axi_arid} = {2{attr_id}};
  assign {m_axi_awprot, m_axi_arprot} = {2{attr_prot}};
  assign {m_axi_awcache, m_axi_arcache} = {2{attr_cache}};
  assign {m_axi_awqos, m_axi_arqos} = {2{attr_qos}};
  assign {m_axi_awsize, m_axi_arsize} = {2{BEAT_BYTES_LOG2}};
  assign {m_axi_awburst, m_axi_arburst} = {2{BURST_INCR}};
  assign {m_axi_awlock, m_axi_arlock} = '0;
  assign {m_axi_bready, m_axi_rready} = '1;
  assign m_axi_wstrb = '1;

  assign irq = (status_done || status_count_reached) && irq_enable;
  assign live = mode_stream && running && !stopping;
  assign clear = starting || !aresetn;
  assign now = cycles[47:0];
  assign bus_error = (m_axi_rvalid && m_axi_rresp[1]) || (m_axi_bvalid && m_axi_bresp[1]);

  always_ff @(posedge aclk) begin
    if (!aresetn) begin
      cycles <= '0;
      cycles_hi <= '0;
      moved_hi <= '0;
    end else begin
      if (cycles_lo_read) cycles_hi <= cycles[63:32];
      if (moved_lo_read) moved_hi <= moved[47:32];
      cycles <= cycles + 1'b1;
    end
  end

  jostle_dma_regs registers (
      .caps_samples_log2(8'(SAMPLES_LOG2)),
      .caps_bins_log2(8'(BINS_LOG2)),
      .caps_in_flight_log2(8'(IN_FLIGHT_LOG2)),
      .caps_beat_bytes_log2(8'(BEAT_BYTES_LOG2)),
      .status_busy(busy),
      .status_done_set(ending),
      .status_bus_error_set(bus_error),
      .status_bad_config_set(refusing || overlaps),
      .status_samples_dropped_set(sample_drops),
      .status_latency_saturated_set(latency_saturates),
      .status_counter_saturated_set(total_saturates || bin_saturates || stream_saturates),
      .status_count_reached_set(live && count != 0 && completed == count),
      .moved_lo(moved[31:0]),
      .cycles_lo(cycles[31:0]),
      .sum_lo(sum[31:0]),
      .sum_hi(sum[63:32]),
      .sample_index_increment(sample_latency_read),
      .*
  );

  jostle_dma_control #(
      .IN_FLIGHT_LOG2(IN_FLIGHT_LOG2)
  ) control (
      .base_offset  (base_lo[3:0]),
      .dest_offset  (dest_lo[3:0]),
      .stride_offset(stride[3:0]),
      .*
  );

  jostle_dma_engine #(
      .IN_FLIGHT_LOG2(IN_FLIGHT_LOG2)
  ) engine (
      .mode_in_flight(mode_in_flight[IN_FLIGHT_LOG2:0]),
      .base({base_hi, base_lo[31:4]}),
      .dest({dest_hi, dest_lo[31:4]}),
      .stride(stride[31:4]),
      .payload(payload[12:4]),
      .*
  );

  jostle_dma_pacer pacer (.*);

  jostle_dma_frames #(
      .COUNTER_BITS(COUNTER_BITS)
  ) frame_results (
      .bus_beat (m_axi_rvalid || (m_axi_wvalid && m_axi_wready)),
      .saturates(stream_saturates),
      .*
  );

  jostle_dma_stopwatch #(
      .LATENCY_BITS(LATENCY_BITS)
  ) stopwatch (
      .timed_closes(mode_stream ? frame_ends : timed_closes),
      .timed_opened_at(mode_stream ? released_at : timed_opened_at),
      .timed_tag(mode_stream ? frame_peak : timed_opened_at[31:0]),
      .*
  );

  jostle_dma_totals #(
      .COUNTER_BITS(COUNTER_BITS)
  ) totals (
      .opens(opens && !mode_stream),  // A stream may outlast ELAPSED, which stays 0.
      .finish(mode_stream ? frame_ends : finish),
      .write_finishes(write_closes && mode_op == OP_BOTH),
      .saturates(total_saturates),
      .*
  );

  jostle_dma_histogram #(
      .BINS_LOG2(BINS_LOG2),
      .COUNTER_BITS(COUNTER_BITS)
  ) histogram (
      .saturates(bin_saturates),
      .*
  );

  jostle_dma_samples #(
      .SAMPLES_LOG2(SAMPLES_LOG2)
  ) samples (
      .drops(sample_drops),
      .*
  );
endmodule
