"""Which probes form a bus."""

import pytest

from .builders import channel, held, pulses


def read(
    delay, request, response, members=("ar_valid", "r_ready", "ar_ready", "r_valid", "r_last")
):
    """A read of two beats whose address waits, so that its READY is needed."""
    arvalid, rready, arready, rvalid, rlast = members
    return {
        request.format(arvalid): pulses(12, 1, 2),
        response.format(arready): pulses(12, 2),
        response.format(rvalid): pulses(12, 1 + delay, 2 + delay),
        response.format(rlast): pulses(12, 2 + delay),
        request.format(rready): [1] * 12,
    }


def latencies(found):
    return [bus.reads.latency.tolist() for bus in found]


@pytest.mark.parametrize(
    ("request_name", "response_name", "last"),
    [
        ("x/mst_req[N][{}]", "x/mst_rsp[N][{}]", "r][last"),
        ("x/mst_reqs[N]_1N[{}]", "x/mst_resps[N]_2N[{}]", "r][last"),
        ("x/slv_req_i[N].{}", "x/slv_resp_o[N].{}", "r.last"),
        ("x/mst_req(N)/{}", "x/mst_rsp(N)/{}", "r/last"),
        ("x/port[N][req][{}]", "x/port[N][rsp][{}]", "r][last"),
        ("coreN/axi_mosi.{}", "coreN/axi_miso.{}", "r.last"),
        ("coreN/axi_o.{}", "coreN/axi_i.{}", "rlast"),
        ("x/axilReadMasterN.{}", "x/axilReadSlaveN.{}", "rlast"),
        ("x/axi\\.{}[N]", "x/axi\\.{}[N]", "rlast"),
        ("u_ila_0_mN_axi_{}", "bd_i/dma/inst/mN_axi_{}", "rlast"),
        ("a/mN_axi_{}", "b/mN_axi_{}", "rlast"),
    ],
)
def test_two_buses_each_in_two_parts(buses, request_name, response_name, last):
    probes = {}
    for number, delay in ("0", 4), ("1", 7):
        names = (name.replace("N", number) for name in (request_name, response_name))
        probes |= read(delay, *names, ("ar_valid", "r_ready", "ar_ready", "r_valid", last))
    assert latencies(buses(probes)) == [[4], [7]]


@pytest.mark.parametrize(
    "names", [("req_i.{}", "rsp_o.{}", "req_o.{}", "rsp_i.{}"), ("{}_i", "{}_o", "{}_o", "{}_i")]
)
def test_the_two_sides_of_a_module_stay_apart(buses, names):
    assert latencies(buses(read(7, *names[:2]) | read(4, *names[2:]))) == [[7], [4]]


def test_nets_named_after_their_drivers_are_joined_with_a_note(buses):
    (bus,) = buses(read(4, "dma_M_AXI_{}", "smartconnect_S00_AXI_{}"))
    assert bus.reads.latency.tolist() == [4]
    assert "smartconnect_S00_AXI_ar_ready" in bus.notes[0]


@pytest.mark.parametrize(
    "probes",
    [
        read(4, "m0_axi_{}", "m1_axi_{}"),
        read(4, "dma_0/m_axi_{}", "dma_1/m_axi_{}"),
        read(4, "req[0][{}]", "rsp[1][{}]"),
        read(4, "m_{}[0]", "m_{}[1]"),
        read(4, "cpu_{}", "ram_{}") | read(5, "cpu_{}", "rom_{}"),
        read(4, "cpu_{}", "ram_{}") | {"ram_ar_ready": pulses(12, 1)},
        channel("cpu_axi_ar", 12, 1) | channel("dma_axi_r", 12, 5),
        channel("cpu/axi_ar", 12, 1) | channel("dma/axi_r", 12, 5),
    ],
    ids=["numbers", "modules", "elements", "bits", "two fit", "VALID drops", "leaves", "scopes"],
)
def test_parts_of_different_buses_are_not_joined(buses, probes):
    assert latencies(buses(probes)) == [[]]


def test_ports_that_are_packed_into_vectors(buses):
    probes = {
        "s_arvalid[1:0]": held(12, {1: 3, 2: 2}),
        "s_arready[1:0]": [3] * 12,
        "s_arid[7:0]": held(12, {1: "15", 2: "20"}),
        "s_rvalid[1:0]": held(12, {4: 2, 6: 1, 9: 2}),
        "s_rready[1:0]": [3] * 12,
        "s_rid[7:0]": held(12, {4: "20", 6: "05", 9: "10"}),
    }
    assert latencies(buses(probes)) == [[5], [8, 2]]


@pytest.mark.parametrize("names", [("arid[0]", "arid[1]"), ("arid_1[0]", "arid[1]")])
def test_an_id_that_is_split_over_probes(buses, names):
    probes = channel("ar", 12, 1, 2) | channel("r", 12, 4, 9) | {"rid[1:0]": held(12, {4: 2})}
    probes |= {names[0]: pulses(12), names[1]: pulses(12, 2)}
    assert latencies(buses(probes)) == [[8, 2]]
