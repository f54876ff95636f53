#include "storage/Files.h"
#include "storage/Groups.h"
#include "storage/Retention.h"
#include "storage/Sweeps.h"

#include <filesystem>
#include <gtest/gtest.h>
#include <random>
#include <set>
#include <thread>

using namespace passblame;

namespace {

class Tallies : public testing::Test {
protected:
  template <typename T> T any(std::initializer_list<T> Choices) {
    return Choices.begin()[Random() % Choices.size()];
  }

  /// Few of everything, so that sightings repeat and overlap. The two spellings
  /// of a pass share groups, as do hangs and lacks of memory.
  v1::Entry someEntry(int64_t Time) {
    v1::Entry Entry;
    Entry.set_verdict(v1::VERDICT_FINDING);
    v1::Job &Job = *Entry.mutable_job();
    Job.set_id(std::to_string(++Jobs));
    Job.set_state(v1::JOB_STATE_DONE);
    Job.mutable_created_at()->set_seconds(Time + any({0, 1, 2}));
    *Job.mutable_finished_at() = Job.created_at();
    FileWriter Module(*Db);
    Module.append(any({"a", "bb", "ccc"})).IgnoreError();
    v1::Request &Request = *Job.mutable_request();
    *Request.mutable_module() = Module.finish().value();
    Request.mutable_module()->set_name(any({"a.ll", "b c.ll", "d.ll", "e.ll"}));
    Request.set_llvm(any({"19", "22"}));
    v1::Report &Report = *Job.mutable_report();
    Report.set_verdict(v1::VERDICT_FINDING);
    Report.set_target(any({"", "arm", "x86_64-linux", "x86_64-windows"}));
    v1::Finding &Finding = *Report.add_findings();
    Finding.set_pass(any({"gvn", "post-ra", "postra"}));
    Finding.set_kind(any({v1::FINDING_KIND_HANG, v1::FINDING_KIND_OUT_OF_MEMORY,
                          v1::FINDING_KIND_DEBUG_LOSS}));
    Finding.set_losses(any({0, 5}));
    Finding.set_id(Sha256().add(Report.SerializeAsString()).hex());
    return Entry;
  }

  void sweep(int64_t Time) {
    v1::Sweep Planned;
    Planned.set_name("night");
    Planned.set_shard_count(1);
    Planned.mutable_created_at()->set_seconds(Time);
    Attempt Try = beginShard(*Db, Planned, {}).value();
    v1::EntryList Input;
    while (Input.entries_size() < 100)
      *Input.add_entries() = someEntry(Time);
    ASSERT_TRUE(storeEntries(*Db, Try, Input).ok());
    ASSERT_TRUE(endShard(*Db, Try, /*IsComplete=*/true).ok());
  }

  std::string lists(const v1::Filter &Wanted) {
    return listGroups(*Db, {}, Wanted).value().DebugString() +
           rankPasses(*Db, {}, Wanted).value().DebugString();
  }

  void expectStoredSumsToBeRight() {
    std::set<std::string> Answers;
    for (int Round = 0; Round < 150; ++Round) {
      v1::Filter Wanted;
      Wanted.set_sweep(any({"", "", "night"}));
      Wanted.set_pass(any({"", "", "gvn", "postra"}));
      Wanted.set_target(any({"", "", "ar", "x86", "x86_64-l"}));
      Wanted.set_llvm(any({"", "19"}));
      Wanted.set_kind(
          any({v1::FINDING_KIND_UNSPECIFIED, v1::FINDING_KIND_HANG}));
      std::string Stored = lists(Wanted);
      // No sums are stored for a date.
      Wanted.mutable_since();
      EXPECT_EQ(Stored, lists(Wanted)) << Wanted.DebugString();
      Answers.insert(Stored);
    }
    EXPECT_GT(Answers.size(), 40U);
  }

  void TearDown() override { std::filesystem::remove_all(Folder); }

  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937 Random{8};
  int Jobs = 0;
  std::string Folder = testing::TempDir() + "passblame-XXXXXX";
  std::unique_ptr<Database> Db =
      Database::open(mkdtemp(Folder.data()) + std::string("/db"), false)
          .value();
};

} // namespace

TEST_F(Tallies, EqualFreshSumsBeforeAndAfterGarbageCollection) {
  for (int64_t Time : {300, 100, 200})
    sweep(Time);
  expectStoredSumsToBeRight();
  v1::Retention Policy;
  Policy.mutable_since()->set_seconds(150);
  EXPECT_GT(collectGarbage(*Db, Policy).value().jobs(), 50U);
  expectStoredSumsToBeRight();
  sweep(400);
  expectStoredSumsToBeRight();
}

TEST_F(Tallies, StayRightWhenSightingsArriveDuringGarbageCollection) {
  for (int64_t Time : {100, 110, 120})
    sweep(Time);
  std::atomic<bool> IsDone = false;
  std::jthread Collector([&] {
    v1::Retention Policy;
    Policy.mutable_since()->set_seconds(150);
    while (!IsDone)
      EXPECT_TRUE(collectGarbage(*Db, Policy).ok());
  });
  for (int64_t Time : {200, 300, 400}) {
    sweep(Time);
    lists({});
  }
  IsDone = true;
  Collector.join();
  expectStoredSumsToBeRight();
}
