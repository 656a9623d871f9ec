"""The paper's equations, read word for word in exact fractions. It shares no code with the
analysis, rounds nothing, and visits every point of Eq. 12. For Jostle's own broker it adds
the terms that the manual lists."""

import math
from fractions import Fraction

import pytest


class Literal:
    def __init__(self, flow_set, bandwidth=None):
        o, chunk = flow_set.overheads, flow_set.chunk
        per_byte = Fraction(10**12) / (bandwidth or flow_set.dma_bandwidth)
        flows = [(f.size, f.deadline, f.period, f.sender) for f in flow_set.flows]
        if flow_set.control_packets:
            flows += [(44, max(f.deadline, f.period), f.period, f.receiver) for f in flow_set.flows]
        m = flow_set.vms if flow_set.queues is None else flow_set.queues
        os_min = Fraction(o.HC.min, 2) + o.PT.min
        os_max = Fraction(o.HC.max, 2) + o.PT.max
        o_dma = m * o.PS.max + o.PD.max + o.HC.max + o.IP.max + o.FT.max
        o_r = o.BR.max - Fraction(o.HC.max, 2)
        self.tasks = []
        self.ours = o.of_our_broker
        for index, (size, deadline, period, sender) in enumerate(flows):
            own = [math.ceil(Fraction(d, p)) for _, d, p, s in flows if s == sender]
            b_b = o.QL.max + o.QR.max
            b_s = o.QL.max + o.QI.max + sum(own) * o.QA.max
            o_pckt = b_s + b_b
            count = math.ceil(Fraction(size, chunk))
            sizes = [chunk] * (count - 1) + [size - (count - 1) * chunk]
            by_bursts = self.ours and index < len(flow_set.flows)
            if by_bursts:
                sizes = [128 * (math.ceil(n / 128) + 2 * math.ceil(n / 4096)) for n in sizes]
            first, last = sizes[0] * per_byte, sizes[-1] * per_byte
            cost = count * o_dma + sum(sizes) * per_byte + o_pckt
            q = o_dma + max(first + o_pckt * by_bursts, last + o_pckt)
            jitter = (o.PP.max + b_s + b_b) * len(own)
            self.tasks.append((cost, q, period + os_min - os_max, deadline - os_max - o_r - jitter))

    def utilisation(self):
        if any(p <= 0 for _, _, p, _ in self.tasks):
            return math.inf
        return sum(c / p for c, _, p, _ in self.tasks)

    def demand(self, t):
        blocking = max([0, *(q for _, q, _, d in self.tasks if d > t or self.ours)])
        return blocking + sum(max(0, 1 + (t - d) // p) * c for c, _, p, d in self.tasks)

    def points(self, end):
        return sorted({d + k * p for _, _, p, d in self.tasks for k in range((end - d) // p + 1)})

    def count(self, end):
        return sum(max(0, (end - d) // p + 1) for _, _, p, d in self.tasks)

    def horizon(self, slack=0):
        """Eq. 13 without the hyperperiod, which could only shorten it."""
        lead = slack + sum(c / p * (p - d) for c, _, p, d in self.tasks)
        lead += max(q for _, q, _, _ in self.tasks) * self.ours
        return max(*(d for *_, d in self.tasks), lead / (1 - self.utilisation()))

    def failures(self, end):
        return (t for t in self.points(end) if self.demand(t) > t)

    def is_schedulable(self):
        return self.utilisation() < 1 and next(self.failures(self.horizon()), None) is None


@pytest.fixture(scope="session")
def literal():
    return Literal
