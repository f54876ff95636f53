#include "client/build/BuildTree.h"

#include "client/base/Files.h"
#include "client/build/BuildSweep.h"
#include "client/launch/Variants.h"
#include "support/Sha256.h"
#include "support/UserFolders.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace passblame {

namespace fs = std::filesystem;

/// This file is in the journal once a whole build has been seen.
static constexpr const char *Learnt = "learnt";

BuildTree::BuildTree(std::string Build, std::string Test)
    : Build(std::move(Build)), Test(std::move(Test)) {}

absl::Status BuildTree::open() {
  ASSIGN_OR_RETURN(fs::path Cache, cacheFolder());
  std::string Name =
      Sha256().add(shellJoin({fs::current_path(), Build})).hex().substr(0, 16);
  Notes.emplace(Cache / "bisections" / Name);
  Lock = FileDescriptor(::open(Notes->folder().c_str(), O_RDONLY | O_CLOEXEC));
  if (Lock.isOpen() && flock(Lock.fd(), LOCK_EX | LOCK_NB) != 0)
    return absl::UnavailableError("another passblame is bisecting this build");
  v1::LaunchSettings Settings;
  Settings.set_bisects(true);
  if (!Notes->setSettings(Settings))
    return absl::UnavailableError("cannot write in " +
                                  Notes->folder().string() +
                                  "; set XDG_CACHE_HOME to another folder");
  ASSIGN_OR_RETURN(std::vector<std::string> Variables, buildVariables(*Notes));
  // ccache would keep an unoptimised object under the command as it was typed.
  Exports = "export CCACHE_DISABLE=1 " + shellJoin(Variables) + "\n";
  return absl::OkStatus();
}

static absl::Status checkBuilds(const ProcessResult &Built) {
  if (Built.Status == 0)
    return absl::OkStatus();
  return absl::FailedPreconditionError("the build fails. " +
                                       describeResult(Built));
}

absl::Status BuildTree::learnFromScratch() {
  constexpr const char *Activity = "building";
  RETURN_IF_ERROR(checkBuilds(runShowing(Exports + Build, Activity, Progress)));
  // A tree that is built already shows its commands only if they are forced.
  if (Notes->steps().empty())
    RETURN_IF_ERROR(checkBuilds(
        runShowing(Exports + "export MAKEFLAGS=\"$MAKEFLAGS -B\"\n" + Build,
                   Activity, Progress)));
  if (Notes->steps().empty())
    return absl::FailedPreconditionError(
        "the build compiles nothing with clang; start from a clean tree, or "
        "clean it in --build, which is cheap because each object is cached");
  return writeContent(Notes->folder() / Learnt, "");
}

/// Covers the scripts and the data that \p Test names.
static std::string hashTest(const std::string &Test) {
  Sha256 Hash;
  Hash.add(Test);
  std::error_code Missing;
  for (const std::string &Word : std::vector<std::string>(
           absl::StrSplit(Test, absl::ByAnyChar(" \t\n'\"();&|"))))
    if (fs::is_regular_file(Word, Missing))
      Hash.add(readContent(Word).value_or(""));
  return Hash.hex();
}

absl::Status BuildTree::learn() {
  RETURN_IF_ERROR(open());
  OnInterruption.emplace([] {}, [this] { removeVariants(); });
  if (!fs::exists(Notes->folder() / Learnt)) {
    RETURN_IF_ERROR(learnFromScratch());
  } else {
    // Since then, the user may have built the tree, or changed a source.
    Progress.say("resuming the bisection of this build");
    Steps = Notes->steps();
    for (const v1::Step &Step : Steps)
      fs::remove(Notes->fileOf(Step, MadeSuffix));
    ASSIGN_OR_RETURN(ProcessResult Built,
                     build(Mix(Steps.size(), Optimized), "building"));
    RETURN_IF_ERROR(checkBuilds(Built));
    Stuck.clear();
  }
  withoutInterruption([&] { Steps = Notes->steps(); });
  TestHash = hashTest(Test);
  // The test may also have changed in a file that its command does not name.
  for (const char *End : {Optimized, Unoptimized})
    fs::remove(resultFile(Mix(Steps.size(), End)));
  return absl::OkStatus();
}

std::string BuildTree::madeVariant(const v1::Step &Step) const {
  return readContent(Notes->fileOf(Step, MadeSuffix)).value_or("");
}

/// There may be no time for a build. Without these files, the user's next one
/// makes them again.
void BuildTree::removeVariants() const {
  std::error_code Ignored;
  for (size_t I = 0; I < Steps.size(); ++I) {
    const v1::Step &Step = Steps[I];
    if (Stuck.contains(I) || madeVariant(Step) == Optimized ||
        !fs::remove(Notes->fileOf(Step, WantedSuffix), Ignored))
      continue;
    fs::remove(Notes->fileOf(Step, MadeSuffix), Ignored);
    if (fs::remove(Step.product(), Ignored))
      continue;
    // The build has renamed it, so only a newer source makes it out of date.
    for (const v1::Step &Each : Steps)
      if (&Each == &Step || Step.kind() == v1::Step::KIND_LINK)
        utimensat(AT_FDCWD, Each.source().c_str(), nullptr, 0);
  }
}

absl::StatusOr<std::string> BuildTree::addVariant(size_t Index,
                                                  const std::string &Output) {
  ASSIGN_OR_RETURN(std::string Content, readContent(Output));
  std::string Variant = Sha256().add(Content).hex();
  fs::path Kept = keptOutput(*Notes, Steps[Index], Variant);
  fs::create_directories(Kept.parent_path());
  fs::copy_file(Output, Kept, fs::copy_options::overwrite_existing);
  return Variant;
}

absl::StatusOr<ProcessResult> BuildTree::build(const Mix &Wanted,
                                               const std::string &Activity) {
  // A file that seems old is made again, and is still there if it is not.
  std::map<size_t, fs::file_time_type> Aged;
  std::error_code Missing;
  for (size_t I = 0; I < Steps.size(); ++I) {
    if (Stuck.contains(I))
      continue;
    fs::path Wish = Notes->fileOf(Steps[I], WantedSuffix);
    if (readContent(Wish).value_or(Optimized) != Wanted[I])
      RETURN_IF_ERROR(writeContent(Wish, Wanted[I]));
    if (madeVariant(Steps[I]) != Wanted[I])
      Aged[I] = fs::last_write_time(Steps[I].product(), Missing);
  }
  const std::array<timespec, 2> LongAgo{{{.tv_sec = 1}, {.tv_sec = 1}}};
  for (const auto &[I, Time] : Aged)
    utimensat(AT_FDCWD, Steps[I].product().c_str(), LongAgo.data(), 0);

  ProcessResult Built = runShowing(Exports + Build, Activity, Progress);
  for (const auto &[I, Time] : Aged) {
    std::string Made = madeVariant(Steps[I]);
    if (Made == Wanted[I])
      continue;
    fs::last_write_time(Steps[I].product(), Time, Missing);
    if (Built.Status != 0)
      continue;
    if (!Made.empty() && Made != Optimized)
      return absl::FailedPreconditionError(
          "the build did not rebuild " + Steps[I].product() +
          "; give --build a command that builds everything, such as make "
          "-B");
    withoutInterruption([&, I = I] { Stuck.insert(I); });
    fs::remove(Notes->fileOf(Steps[I], WantedSuffix));
  }
  return Built;
}

fs::path BuildTree::resultFile(const Mix &Wanted) const {
  Sha256 Hash;
  Hash.add(TestHash);
  for (size_t I = 0; I < Steps.size(); ++I)
    Hash.add(keyOf(Steps[I])).add(Steps[I].inputs_hash()).add(Wanted[I]);
  return Notes->folder() / (Hash.hex() + ".status");
}

absl::StatusOr<ProcessResult> BuildTree::test(const Mix &Wanted,
                                              const TestStep &Step) {
  fs::path Earlier = resultFile(Wanted);
  if (int Status = 0;
      Step.StepsLeft &&
      absl::SimpleAtoi(readContent(Earlier).value_or(""), &Status))
    return ProcessResult{Status};

  ASSIGN_OR_RETURN(ProcessResult Result, build(Wanted, Step.describe()));
  if (Result.Status != 0)
    return ProcessResult{125, "(the build, not the test)\n" + Result.Log};
  // The test may build something too, and has to get the same objects.
  Result = runShowing(Exports + Test, Step.describe(), Progress);
  ++(Step.StepsLeft ? SearchRuns : ConfirmingRuns);
  if (Result.Status < 128)
    RETURN_IF_ERROR(writeContent(Earlier, std::to_string(Result.Status)));
  return Result;
}

absl::Status BuildTree::finish() {
  if (!OnInterruption)
    return absl::OkStatus();
  absl::StatusOr<ProcessResult> Built = ProcessResult{0};
  if (!Steps.empty())
    Built = build(Mix(Steps.size(), Optimized), "restoring the tree");
  OnInterruption.reset();
  std::error_code Ignored;
  fs::remove_all(Notes->folder(), Ignored);
  return Built.ok() ? checkBuilds(*Built) : Built.status();
}

} // namespace passblame
