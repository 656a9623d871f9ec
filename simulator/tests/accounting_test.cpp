// Tests of how waits become blame: overlap, turns at a resource, evictions and the DRAM's history.
#include <map>

#include <gtest/gtest.h>

#include "blocks/accounting/occupancy.hpp"
#include "blocks/accounting/stall_account.hpp"
#include "blocks/memory/dram_history.hpp"
#include "blocks/memory/l2_shadow.hpp"

namespace jostle {
namespace {

constexpr MasterId victim = 0, hog = 1, bystander = 2;

Waits waits_behind(MasterId master, Time time) {
    Waits waits;
    waits.add({master, Resource::dram_queue}, time);
    return waits;
}

Time charged(const Waits &waits, Blame blame) {
    Time time = 0;
    for (const Wait &wait : waits) {
        time += wait.blame == blame ? wait.time : 0;
    }
    return time;
}

// An account, with what it has charged to each master.
class Stalls : public testing::Test {
protected:
    std::int64_t charged_to(MasterId master) {
        account.commit();
        return totals_[master];
    }

    StallAccount account{
        victim, {}, [this](const WaitRecord &record) { totals_[record.culprit] += record.amount; }};

private:
    std::map<MasterId, std::int64_t> totals_;
};

TEST_F(Stalls, AWaitThatOtherWorkHidesIsNotCharged) {
    account.expect(200, waits_behind(hog, 100), {});
    account.await(170, 200);
    EXPECT_EQ(charged_to(hog), 30);
}

TEST_F(Stalls, WaitsAtTheSameTimeAreChargedOnce) {
    account.expect(200, waits_behind(hog, 100), {});
    account.expect(210, waits_behind(bystander, 110), {});
    account.await(0, 200);
    account.await(200, 210);
    EXPECT_EQ(charged_to(hog), 100);
    EXPECT_EQ(charged_to(bystander), 10);
}

TEST_F(Stalls, AStallIsRefundedIfAnotherRequestWouldHaveTakenAsLong) {
    account.expect(200, waits_behind(hog, 100), {});
    account.expect(180, {}, {});
    account.await(0, 200);
    account.await(200, 180);
    EXPECT_EQ(charged_to(hog), 20);
}

TEST(Waits, DividedTimeAddsUpExactly) {
    Waits causes = waits_behind(hog, 1), parts;
    causes.add({bystander, Resource::tbu}, 2);
    parts.add_like(causes, 100);
    EXPECT_EQ(parts.total(), 100);
    EXPECT_EQ(charged(parts, {hog, Resource::dram_queue}), 33);
}

TEST(Waits, AnInducedMissChargesTheEvictorWhatNobodyElseTook) {
    Waits waits;
    const InducedMiss miss(&waits, {hog, Resource::llc_space}, 1000);
    waits.add({bystander, Resource::dram_queue}, 30);
    miss.end(1100);
    EXPECT_EQ(charged(waits, {hog, Resource::llc_space}), 70);
    EXPECT_EQ(waits.begin()->eviction.master, hog);
}

TEST(Occupancy, AWaitIsDividedAmongThoseWhoseTurnsFilledIt) {
    constexpr Resource bank = Resource::llc_bank, behind = Resource::dram_queue;
    Occupancy occupancy;
    Waits waits;
    occupancy.note(0, 0, 10, {bystander}, bank, bank);
    occupancy.note(25, 25, 60, {hog}, bank, behind);
    occupancy.note(6, 60, 70, {victim, &waits}, bank, bank);
    EXPECT_EQ(charged(waits, {bystander, bank}), 4);
    EXPECT_EQ(charged(waits, {hog, behind}), 15);
    EXPECT_EQ(charged(waits, {hog, bank}), 35);
}

TEST(L2Shadow, OnlyALineThatWouldHaveStayedHasAnEvictor) {
    L2Shadow shadow(victim, 2, 2);
    shadow.add(victim, 10, std::nullopt);
    shadow.add(victim, 11, std::nullopt);
    shadow.add(hog, 90, 10);
    EXPECT_EQ(shadow.evictor_of(10), hog);
    shadow.add(victim, 12, 90); // alone, this would have taken the place of line 10
    EXPECT_EQ(shadow.evictor_of(10), masters::nobody);
    EXPECT_EQ(shadow.evictor_of(11), masters::nobody);
}

TEST(L2Shadow, AnEarlyEvictionOfItsOwnLineIsChargedToWhoeverFillsTheSet) {
    L2Shadow shadow(victim, 2, 2);
    shadow.add(hog, 90, std::nullopt);
    shadow.add(victim, 10, std::nullopt);
    shadow.add(victim, 11, 10);
    EXPECT_EQ(shadow.evictor_of(10), hog);
}

using Kind = DramHistory::Kind;
constexpr DramCycle activate = 10, precharge = 20, read_to_precharge = 8;
constexpr Dram::Timings timings{{3, 2},    {13, 11}, {4, 3}, 24, 6,      activate,
                                precharge, 18,       4,      17, 10'000, 100};

TEST(DramHistory, ALostRowIsChargedToWhoeverClosedItAndNotToAnotherBanksReader) {
    DramHistory history(timings);
    history.note(Kind::read, victim, 0, 5, 100);
    history.note(Kind::precharge, hog, 0, 6, 200);
    history.note(Kind::activate, hog, 0, 6, 220);
    history.note(Kind::read, hog, 0, 6, 230);
    history.note(Kind::precharge, victim, 0, 5, 230 + read_to_precharge);
    history.note(Kind::read, bystander, 1, 7, 250);
    history.note(Kind::activate, victim, 0, 5, 258);
    history.note(Kind::read, victim, 0, 5, 268);
    const Waits waits = history.explain(victim, false, {history.latest(), 268}, 60);
    EXPECT_EQ(charged(waits, {hog, Resource::dram_row_conflict}), 60);
}

TEST(DramHistory, ARowThatItWouldHaveHadToOpenAnywayIsItsOwn) {
    DramHistory history(timings);
    history.note(Kind::read, victim, 0, 4, 100);
    history.note(Kind::precharge, victim, 0, 5, 200);
    history.note(Kind::activate, victim, 0, 5, 220);
    history.note(Kind::read, victim, 0, 5, 230);
    const Waits waits = history.explain(victim, false, {history.latest(), 230}, 30);
    EXPECT_EQ(charged(waits, {victim, Resource::dram_row_conflict}), 30);
}

TEST(DramHistory, TellsTheQueueFromATurnAroundAndARefresh) {
    DramHistory history(timings);
    history.note_refresh(50, 100);
    history.note(Kind::activate, hog, 1, 1, 100);
    history.note(Kind::write, hog, 1, 1, 110);
    history.note(Kind::write, hog, 1, 1, 113);
    history.note(Kind::read, victim, 0, 5, 124);
    const Waits waits = history.explain(victim, false, {history.latest(), 124}, 44);
    EXPECT_EQ(charged(waits, {hog, Resource::dram_turnaround}), 11);
    EXPECT_EQ(charged(waits, {hog, Resource::dram_queue}), 3);
    EXPECT_EQ(charged(waits, {masters::refresh, Resource::dram_refresh}), 20);
}

} // namespace
} // namespace jostle
