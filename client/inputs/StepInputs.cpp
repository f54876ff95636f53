#include "client/inputs/StepInputs.h"

#include "client/base/Files.h"
#include "client/inputs/BuildSteps.h"
#include "client/inputs/clang/FrontEnd.h"
#include "client/inputs/command/MakeRule.h"
#include "support/text/Views.h"

#include <sys/stat.h>

namespace passblame {

namespace fs = std::filesystem;

/// \p Time is in nanoseconds. A move or a copy can keep a file's date, but not
/// its ctime.
static bool hasChangedSince(const fs::path &File, int64_t Time) {
  struct stat Now = {};
  return stat(File.c_str(), &Now) == 0 && S_ISREG(Now.st_mode) &&
         Now.st_ctim.tv_sec * 1'000'000'000 + Now.st_ctim.tv_nsec > Time;
}

static std::vector<fs::path> headersOf(const v1::Step &Step,
                                       const v1::Request &Template) {
  Scratch Work;
  absl::StatusOr<Compilation> Run = askDriver(commandOf(Step), {}, Work.path());
  if (!Run.ok())
    return {};
  return listSources(*Run, Work.path() / "rule", Template);
}

/// cargo has rustc list them.
static std::vector<fs::path> modulesOf(const v1::Step &Crate) {
  std::string Name, Suffix;
  fs::path Outputs = Crate.folder();
  for (int I = 1; I < Crate.words_size(); ++I) {
    if (Crate.words(I - 1) == "--crate-name")
      Name = Crate.words(I);
    if (Crate.words(I - 1) == "--out-dir")
      Outputs /= Crate.words(I);
    Suffix += after(Crate.words(I), "extra-filename=");
  }
  return readRule(Outputs / (Name + Suffix + ".d"), Crate.folder());
}

static absl::Status hasChanged(const fs::path &File) {
  return absl::FailedPreconditionError(File.filename().string() +
                                       " has changed since the build read it");
}

absl::Status checkIsUnchanged(const v1::Step &Step,
                              const v1::Request &Template) {
  if (std::error_code Missing;
      !Step.source().empty() && !fs::exists(Step.source(), Missing))
    return absl::FailedPreconditionError("the build removed the source");
  std::vector<fs::path> Sources;
  if (Step.kind() == v1::Step::KIND_CLANG)
    Sources = headersOf(Step, Template);
  else if (Step.kind() == v1::Step::KIND_RUSTC)
    Sources = modulesOf(Step);
  Sources.emplace_back(Step.source());
  for (const fs::path &File : Sources)
    if (hasChangedSince(File, Step.started_at()))
      return hasChanged(File);

  // Such as objects, profiles and precompiled headers. The step itself may have
  // written some of the files that it names.
  if (Step.kind() == v1::Step::KIND_RUSTC)
    return absl::OkStatus();
  int64_t End = Step.started_at() + static_cast<int64_t>(Step.seconds() * 1e9);
  for (std::string_view Word : Step.words()) {
    fs::path File = (fs::path(Step.folder()) /
                     (Word.starts_with('-') ? after(Word, "=") : Word))
                        .lexically_normal();
    if (File != Step.output() && File.extension() != ".d" &&
        hasChangedSince(File, End))
      return hasChanged(File);
  }
  return absl::OkStatus();
}

} // namespace passblame
