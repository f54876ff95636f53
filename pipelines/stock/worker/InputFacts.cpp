#include "pipelines/stock/worker/InputFacts.h"

#include "pipelines/stock/compilers/OptAndLlc.h"
#include "support/repro/StoredRequest.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

/// Bitcode has the names of metadata as bytes, which may start at any bit. To
/// search for one is far quicker than to have opt print the module.
static bool hasCompileUnits(std::string_view Bitcode) {
  constexpr std::string_view Name = "llvm.dbg.cu";
  for (int Shift = 0; Shift < 8; ++Shift) {
    std::string Shifted;
    for (size_t I = 1; I < Name.size(); ++I)
      Shifted +=
          static_cast<char>(Name[I] << Shift | Name[I - 1] >> (8 - Shift));
    for (size_t At = 1; (At = Bitcode.find(Shifted, At)) != Bitcode.npos; ++At)
      if (static_cast<unsigned char>(Bitcode[At - 1]) >> Shift ==
          (Name[0] & 0xff >> Shift))
        return true;
  }
  return false;
}

static std::optional<v1::ReasonCode> whyNoModule(std::string_view Module) {
  if (isBitcode(Module))
    return std::nullopt;
  if (trimmed(Module).empty())
    return v1::REASON_EMPTY_FILE;
  if (startsWithAny(Module, {"\xff\xfe", "\xfe\xff"}))
    return v1::REASON_UTF16_TEXT;
  if (contains(Module.substr(0, 64), {"\0", 1}))
    return v1::REASON_OTHER_BINARY_FILE;
  return std::nullopt;
}

static void readArguments(const Job &Work, InputFacts &Input) {
  if (Work.Kind == &compiler::Opt)
    Input.Pipeline = pipelineOf(Work.Arguments);
  for (const ToolOption &Option : readOptions(Work.Arguments)) {
    if (isAnyOf(Option.Name, {"mtriple", "triple", "target"}))
      Input.Target = Option.Value;
    if (Option.Name == "flto" && Work.Kind == &compiler::Clang)
      Input.Notes = {"only the passes before the link ran; paste the ld.lld "
                     "command of the link for the rest"};
    Input.IsMachineIR |= Option.Name == "x" && Option.Value == "mir";
  }
}

std::variant<InputFacts, v1::Reason> gatherFacts(const Job &Work) {
  InputFacts Input;
  readArguments(Work, Input);
  if (Work.Kind == &compiler::Lld && !Work.Request.inquiry().has_measure())
    Input.Notes = {"with lld, only failures are found; `passblame check --lto "
                   "thin|full OBJECT...` checks more, with a worker"};
  if (!Work.Request.compiler().empty() && !Work.Kind->PrintModule) {
    Input.HasDebugInfo = Work.Kind->WritesDebugInfo &&
                         Work.Kind->WritesDebugInfo(Work.Arguments);
    return Input;
  }

  std::string Content = readFile(Work.module());
  std::string_view Module = Content;
  if (consume(Module, "\xef\xbb\xbf"))
    writeFile(Work.module(), Module);
  if (std::optional<v1::ReasonCode> Why = whyNoModule(Module))
    return makeReason(*Why, {{"file", Work.Request.module().name()}});
  Input.IsMachineIR |= Work.ModuleName.ends_with(".mir");
  if (isBitcode(Module)) {
    Input.HasDebugInfo = hasCompileUnits(Module);
    return Input;
  }
  Input.HasDebugInfo = contains(Module, "!llvm.dbg.cu = !{!");
  // Without its version, LLVM drops debug info as it reads.
  if (Input.HasDebugInfo &&
      !contains(Module, "\"Debug Info Version\", i32 3")) {
    Input.HasDebugInfo = false;
    Input.WhyDebugInfoIsDiscarded = "it has no valid Debug Info Version";
  }
  Input.OutputHasModuleName = !contains(Module, "source_filename");
  if (Input.Target.empty())
    Input.Target = escapeIfBinary(std::string(
        before(after(Module, "target triple = \""), "\"").substr(0, 100)));
  return Input;
}

} // namespace passblame
