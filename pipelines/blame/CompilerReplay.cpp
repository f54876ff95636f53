#include "pipelines/blame/CompilerReplay.h"

#include "support/text/Excerpt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

void compareWithCompiler(Investigation &Inv, const v1::RunResult &AsGiven) {
  const v1::Origin &Compiler = Inv.Request.origin();
  std::string Untranslated =
      fmt::format("{}", fmt::join(Compiler.untranslated(), ", "));
  auto Differs = [&](v1::ReasonCode Code, const Facts &Known) {
    Inv.Report.set_replay(v1::REPLAY_DIFFERENT);
    Inv.addDoubt(Code, Known);
  };

  if (!Compiler.difference().empty())
    return Differs(
        v1::REASON_REPLAY_RUNS_OTHER_PASSES,
        {{"detail", Compiler.difference()}, {"options", Untranslated}});
  if (!Compiler.failure().empty() && AsGiven.failures().empty() &&
      AsGiven.finished())
    Differs(v1::REASON_REPLAY_DOES_NOT_FAIL,
            {{"compiler", Inv.Request.compiler()},
             {"detail", firstLines(Compiler.failure())}});
  if (Compiler.output().empty())
    return;
  if (!AsGiven.has_output())
    return Inv.Report.add_notes(
        "clang itself does not fail, because it verifies less; the replay has "
        "no output to compare with clang's");

  auto [Part, Error] =
      Inv.Runs.compareWithFile(Compiler.output(), AsGiven.output());
  if (!Error.empty())
    Inv.addDoubt(v1::REASON_REPLAY_NOT_COMPARABLE, {{"detail", Error}});
  else if (Part.empty())
    Inv.Report.set_replay(v1::REPLAY_FAITHFUL);
  else if (Untranslated.empty())
    Differs(v1::REASON_REPLAY_OUTPUT_DIFFERS, {{"part", Part}});
  else
    Differs(v1::REASON_REPLAY_LACKS_OPTIONS,
            {{"part", Part}, {"options", Untranslated}});
}

} // namespace passblame
