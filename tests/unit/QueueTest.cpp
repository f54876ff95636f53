// The queue with real workers and a real store, and without gRPC, so that it
// can run under TSan.

#include "server/Scheduler.h"
#include "storage/Files.h"
#include "storage/Retention.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <latch>
#include <set>

using namespace passblame;

TEST(Slots, OtherTasksOvertakeThoseOfSweeps) {
  std::string Order;
  std::latch Started(1), Filled(1), Done(4);
  Slots One(1);
  One.add([&](auto &) { Started.count_down(), Filled.wait(); }, true);
  Started.wait();
  for (char Name : std::string("SaTb"))
    One.add([&, Name](auto &) { Order += Name, Done.count_down(); },
            Name < 'a');
  Filled.count_down();
  Done.wait();
  EXPECT_EQ(Order, "abST");
}

TEST(Slots, EachTaskIsCalledOnceEvenAsTheyClose) {
  std::atomic<int> Calls = 0;
  {
    Slots Some(3);
    std::vector<std::jthread> Adders(4);
    for (std::jthread &Adder : Adders)
      Adder = std::jthread([&] {
        for (int I = 0; I < 500; ++I)
          Some.add([&](auto &) { ++Calls; }, I % 2);
      });
    Some.close();
  }
  EXPECT_EQ(Calls, 2000);
}

TEST(Scheduler, RacingRetriesCancelsAndCollectionsLoseNoJob) {
  std::string Folder = testing::TempDir() + "passblame-XXXXXX";
  ASSERT_TRUE(mkdtemp(Folder.data()));
  auto Db = Database::open(Folder + "/db", /*AsDaemon=*/true).value();
  Settings Config{.Listen = "nowhere", .Slots = 3, .WorkerFolders = {WORKERS}};
  ServerState State{Config, *Db};

  // TSan cannot see the guard under which protobuf's library makes this.
  google::protobuf::UnknownFieldSet::default_instance();

  constexpr int Count = 20;
  std::mutex Mutex;
  std::set<std::string> Ids;
  auto Client = [&] {
    for (int I = 0; I < Count; ++I) {
      FileWriter Module(*Db);
      ASSERT_TRUE(Module.append(fmt::format("@x = global i32 {}", I)).ok());
      v1::SubmitRequest Submission;
      Submission.set_idempotency_key("again");
      *Submission.mutable_request()->mutable_module() = Module.finish().value();
      Submission.mutable_request()->add_arguments("-passes=globaldce");
      v1::Job Job =
          submitJob(State, admitJob(State, Submission, "").value()).value();
      bool Cancels = I % 4 == 0;
      v1::Retention Everything;
      Everything.mutable_since();
      ASSERT_TRUE(!Cancels || (stopJob(State, Job.id()).ok() &&
                               collectGarbage(*Db, Everything).ok()));
      ASSERT_TRUE(
          State.Tracker
              .follow(Job.id(),
                      [&](const v1::Job &Now) { return Job = Now, true; })
              .ok());
      EXPECT_TRUE(Cancels || Job.report().verdict() == v1::VERDICT_CLEAN);
      std::scoped_lock Lock(Mutex);
      Ids.insert(Job.id());
    }
  };
  {
    std::array Clients{std::jthread(Client), std::jthread(Client),
                       std::jthread(Client)};
  }
  EXPECT_EQ(Ids.size(), Count);
  std::filesystem::remove_all(Folder);
}
