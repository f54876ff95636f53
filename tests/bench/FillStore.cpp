// fill-store DATABASE NIGHTS MODULES
//
// Stores nightly sweeps as an import would. Every tenth job has a new finding,
// in one of 60 groups of 20 passes.

#include "storage/Files.h"
#include "storage/Sweeps.h"

#include <fmt/format.h>

using namespace passblame;

static std::string idOf(const char *Kind, int Night, int Module) {
  return Sha256()
      .add(fmt::format("{} {} {}", Kind, Night, Module))
      .hex()
      .substr(0, 16);
}

static void addFinding(v1::Report &Report, int Night, int Module) {
  int Group = Module / 10 % 60;
  v1::Finding &Finding = *Report.add_findings();
  Finding.set_id(idOf("finding", Night, Module));
  Finding.set_kind(Group % 2 ? v1::FINDING_KIND_VERIFIER
                             : v1::FINDING_KIND_CRASH);
  Finding.set_pass(fmt::format("pass-{}", Group % 20));
  Finding.set_function(fmt::format("function_{}", Module));
  Finding.set_message(fmt::format("symptom_{}", Group));
  Finding.set_diff("@@ -1 +1 @@\n-  %a = add i32 %b, 1\n+  %a = add i32 %a, 1");
}

static v1::Entry entryOf(const v1::Sweep &Sweep, const v1::File &File,
                         int Night, int Module) {
  v1::Entry Entry;
  Entry.set_position(Module);
  Entry.set_path(fmt::format("corpus/night-{}/{}.ll", Night, Module));
  Entry.set_subject(idOf("subject", Night, Module));
  Entry.set_verdict(Module % 10 ? v1::VERDICT_CLEAN : v1::VERDICT_FINDING);
  v1::Job &Job = *Entry.mutable_job();
  Job.set_id(idOf("job", Night, Module));
  Job.set_state(v1::JOB_STATE_DONE);
  *Job.mutable_created_at() = *Job.mutable_finished_at() = Sweep.created_at();
  *Job.mutable_labels() = Sweep.labels();
  v1::Request &Request = *Job.mutable_request();
  Request.set_tool(v1::TOOL_OPT);
  Request.set_llvm(Module % 7 ? "22" : "19");
  *Request.mutable_module() = File;
  Request.mutable_module()->set_name(Entry.path());
  v1::Report &Report = *Job.mutable_report();
  Report.set_verdict(Entry.verdict());
  Report.set_target(Module % 11 < 3 ? "aarch64-linux-gnu" : "x86_64-linux-gnu");
  if (Entry.verdict() == v1::VERDICT_FINDING)
    addFinding(Report, Night, Module);
  return Entry;
}

static absl::Status fill(const std::string &Path, int Nights, int Modules) {
  ASSIGN_OR_RETURN(std::unique_ptr<Database> Db, Database::open(Path, false));
  ASSIGN_OR_RETURN(v1::File File, FileWriter(*Db).finish());
  for (int Night = Nights - 1; Night >= 0; --Night) {
    v1::Sweep Sweep;
    Sweep.set_name("nightly");
    Sweep.set_inputs(Modules / 100);
    Sweep.set_shard_count(1);
    (*Sweep.mutable_labels())["night"] = std::to_string(Night);
    Sweep.mutable_created_at()->set_seconds(std::time(nullptr) -
                                            Night * 86400L);
    ASSIGN_OR_RETURN(Attempt Try, beginShard(*Db, Sweep, {}));
    // Inputs of a hundred entries take fewer transactions.
    for (int Module = 0; Module < Modules;) {
      v1::EntryList Input;
      while (Input.entries_size() < 100)
        *Input.add_entries() = entryOf(Sweep, File, Night, Module++);
      RETURN_IF_ERROR(storeEntries(*Db, Try, Input));
    }
    RETURN_IF_ERROR(endShard(*Db, Try, /*IsComplete=*/true));
  }
  return absl::OkStatus();
}

int main(int Count, char **Arguments) try {
  absl::Status Done =
      Count == 4
          ? fill(Arguments[1], std::stoi(Arguments[2]), std::stoi(Arguments[3]))
          : absl::InvalidArgumentError("give DATABASE NIGHTS MODULES");
  if (!Done.ok())
    std::puts(Done.ToString().c_str());
  return !Done.ok();
} catch (const std::exception &Failure) {
  std::puts(Failure.what());
  return 1;
}
