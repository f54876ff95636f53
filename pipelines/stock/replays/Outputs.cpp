#include "pipelines/stock/replays/Replays.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Strings.h"

namespace passblame {

bool isSideOutput(const std::filesystem::path &File) {
  return File.extension() == ".d" || File.extension() == ".rmeta";
}

v1::RunResult resultOf(const Compilation &Run,
                       const v1::RunSpec::Recording &Wanted) {
  v1::RunResult Result;
  Result.set_finished(true);
  Result.set_executions(Run.Seen.count());
  Result.set_has_uncounted(!Run.isTraced());
  Result.set_last_opt_bisect_limit(Run.Seen.LastBisectLimit);
  for (unsigned Number = 1; Number <= Run.Seen.count(); ++Number)
    if (Run.Seen.at(Number).Stage == v1::TOOL_OPT)
      Result.set_optimizer_executions(Number);
  if (!Run.Exit.succeeded())
    return Result;

  // rustc writes a file for each of its modules, and a function can be in many.
  for (const std::filesystem::path &File : Run.outputs()) {
    if (isSideOutput(File))
      continue;
    if (Wanted.output() && !Result.has_output()) {
      Result.set_output(readFile(File));
      Result.set_has_output(true);
    }
    if (!Wanted.output_hashes())
      continue;
    auto &Hashes = *Result.mutable_output_hashes();
    Hashes.insert({"", 0});
    for (const auto &[Name, Part] : readOutput(Run.readAsText(File))) {
      Hashes[Name] += Part.Hash;
      if (std::ranges::count(Wanted.output_listings(), Name))
        *(*Result.mutable_output_listings())[Name].mutable_text() +=
            escapeIfBinary(Part.Text);
    }
  }
  return Result;
}

} // namespace passblame
