#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "storage/sql/Schema.h"
#include "storage/sql/Sql.h"
#include "support/process/Socket.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <filesystem>
#include <fstream>
#include <gmock/gmock.h>

using namespace passblame;
using testing::HasSubstr;

namespace {

class Storage : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_TRUE(mkdtemp(Folder.data()));
    Path = Folder + "/db";
  }
  void TearDown() override { std::filesystem::remove_all(Folder); }

  std::unique_ptr<Database> open(bool AsDaemon = false) {
    return Database::open(Path, AsDaemon).value();
  }
  Session raw() const {
    return {Path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE};
  }
  std::string ask(const char *Query) const {
    return raw().execAndGet(Query).getString();
  }
  std::string bytes() const {
    std::ifstream File(Path);
    return {std::istreambuf_iterator<char>(File), {}};
  }
  static std::string addSomeJob(Database &Db) {
    v1::Job Job;
    v1::Request &Request = *Job.mutable_request();
    *Request.mutable_module() = FileWriter(Db).finish().value();
    Request.mutable_module()->set_name("'); DROP TABLE jobs; --");
    return addJob(Db, Job).value();
  }

  std::string Folder = testing::TempDir() + "passblame-XXXXXX";
  std::string Path;
};

} // namespace

TEST_F(Storage, ANewDatabaseIsVersionedAndUsesWal) {
  open();
  EXPECT_EQ(ask("PRAGMA user_version"), std::to_string(migrations().size()));
  EXPECT_EQ(ask("PRAGMA journal_mode"), "wal");
}

TEST_F(Storage, MigrationsKeepDataAndApplyAllOrNone) {
  addSomeJob(*open());
  std::vector<const char *> Steps(migrations().begin(), migrations().end());
  Steps.push_back("ALTER TABLE jobs ADD COLUMN extra DEFAULT 'new'");
  Steps.push_back("not SQL");
  Session Db = raw();
  EXPECT_THROW(migrate(Db, Steps), std::runtime_error);
  EXPECT_EQ(ask("PRAGMA user_version"), std::to_string(migrations().size()));
  Steps.pop_back();
  migrate(Db, Steps);
  EXPECT_EQ(ask("SELECT extra || path FROM jobs"),
            "new'); DROP TABLE jobs; --");
}

TEST_F(Storage, ANewerOrForeignDatabaseIsRefusedUntouched) {
  auto ExpectRefusal = [&](const char *Reason) {
    std::string Before = bytes();
    EXPECT_THAT(Database::open(Path, false).status().ToString(),
                HasSubstr(Reason));
    EXPECT_EQ(bytes(), Before);
  };
  raw().exec("CREATE TABLE theirs (x)");
  ExpectRefusal("another program");
  std::filesystem::remove(Path);
  open();
  raw().exec("PRAGMA user_version = 999");
  ExpectRefusal("newer passblame");
}

TEST_F(Storage, FilesComeBackWholeAtAnySize) {
  auto Db = open();
  for (size_t Size : {size_t{0}, size_t{1}, ChunkSize, 2 * ChunkSize + 1}) {
    std::string Content(Size, 'x'), Read;
    FileWriter Writer(*Db);
    ASSERT_TRUE(Writer.append(Content).ok());
    v1::File Stored = Writer.finish().value();
    ASSERT_TRUE(readFile(*Db, Stored.sha256(), [&](std::string_view Part) {
                  Read += Part;
                  return true;
                }).ok());
    EXPECT_TRUE(Read == Content) << Size;
  }
}

TEST_F(Storage, AnUnfinishedFileLeavesNothing) {
  auto Db = open();
  ASSERT_TRUE(FileWriter(*Db).append(std::string(3 * ChunkSize, 'x')).ok());
  EXPECT_EQ(ask("SELECT count(*) FROM chunks"), "0");
}

TEST_F(Storage, AJobEndsOnce) {
  auto Db = open();
  std::string Id = addSomeJob(*Db);
  ASSERT_TRUE(cancelJob(*Db, Id).ok());
  EXPECT_FALSE(startJob(*Db, Id).value());
  v1::Report Late;
  Late.add_findings()->set_id("abc");
  ASSERT_TRUE(finishJob(*Db, Id, Late, "key").ok());
  EXPECT_EQ(getJob(*Db, Id)->state(), v1::JOB_STATE_CANCELLED);
  EXPECT_TRUE(absl::IsNotFound(getFinding(*Db, "abc").status()));
}

TEST_F(Storage, APrefixHasToBeUnique) {
  auto Db = open();
  v1::Report Report;
  Report.add_findings()->set_id("abc1");
  Report.add_findings()->set_id("abcf");
  ASSERT_TRUE(finishJob(*Db, addSomeJob(*Db), Report, std::nullopt).ok());
  EXPECT_EQ(getFinding(*Db, "abcf")->finding().id(), "abcf");
  EXPECT_TRUE(absl::IsInvalidArgument(getFinding(*Db, "ab").status()));
  EXPECT_TRUE(absl::IsNotFound(getFinding(*Db, "%").status()));
}

TEST_F(Storage, ADaemonRecoversOnlyTheJobsOfDaemons) {
  auto Embedded = open();
  std::string Theirs = addSomeJob(*Embedded), Ours = addSomeJob(*open(true));
  auto Daemon = open(true);
  EXPECT_THAT(recoverJobs(*Daemon).value(), testing::ElementsAre(Ours));
  cancelAbandonedJobs(*Daemon);
  EXPECT_EQ(getJob(*Daemon, Theirs)->state(), v1::JOB_STATE_QUEUED);
}
