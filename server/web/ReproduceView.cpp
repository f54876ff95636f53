// The part of a finding's page that says how to see the failure again.

#include "server/web/Views.h"
#include "support/repro/StoredRequest.h"
#include "support/text/EnumNames.h"
#include "support/text/Phrases.h"

#include <filesystem>
#include <fmt/format.h>

namespace passblame::web {

std::string describeSize(uint64_t Bytes) {
  return Bytes < 10'000 ? count(Bytes, "byte", "bytes")
                        : fmt::format("{} KiB", Bytes >> 10);
}

Value fileView(const v1::File &File) {
  std::string Name = std::filesystem::path(File.name()).filename();
  return object(
      {{"name", Name},
       {"path", "files/" + urlEncode(File.sha256()) + "/" + urlEncode(Name)},
       {"size", describeSize(File.size())}});
}

v1::File savedModule(const v1::Job &Job) {
  v1::File Module = Job.request().module();
  std::filesystem::path Name =
      Module.name() == "<stdin>" ? "stdin.ll" : Module.name();
  if (Job.request().has_origin() && !Job.request().has_place())
    Name.replace_extension(".bc");
  Module.set_name(Job.id().substr(0, 6) + "-" + Name.filename().string());
  return Module;
}

static std::string checkCommand(v1::Request Request,
                                const v1::Finding &Finding) {
  if (Request.has_edit())
    return commandLine(Request);
  std::vector<std::string> Words{"passblame", "check"}, Checks;
  // Anybody may have stored the path of a compiler.
  if (!isOwnCompiler(Request.llvm()))
    Words.insert(Words.end(), {"--llvm", Request.llvm()});
  for (int Check : Request.checks())
    Checks.push_back(spell(static_cast<v1::Check>(Check)));
  Words.insert(Words.end(), {"--checks", join(Checks, ",")});
  for (const std::string &Kind : Request.metadata())
    Words.insert(Words.end(), {"--metadata", Kind});
  if (Request.debug_info() && Request.debug_info() != v1::DEBUG_INFO_AUTO)
    Words.insert(Words.end(), {"--debug-info", spell(Request.debug_info())});
  if (Request.exhaustive())
    Words.emplace_back("--exhaustive");
  if (hitsLimit(Finding))
    Words.insert(Words.end(),
                 {"--timeout", fmt::to_string(Request.timeout_seconds()),
                  "--memory-limit",
                  fmt::to_string(Request.memory_limit_mib())});
  if (Request.codegen() && !Request.has_origin())
    Words.emplace_back("--codegen");
  Request.clear_codegen();
  Request.clear_codegen_level();
  return shellJoin(Words) + " -- " + commandLine(Request);
}

/// What `judge` was given has no pass for a stock tool to run, so its command
/// is passblame's own, on the downloads.
static v1::Request savedEdit(const v1::Job &Job) {
  v1::Request Request = Job.request();
  *Request.mutable_module() = savedModule(Job);
  for (v1::File &File : *Request.mutable_side_files())
    File.set_name(Job.id().substr(0, 6) + "-after.ll");
  if (!Request.side_files().empty())
    Request.mutable_edit()->set_after(Request.side_files(0).name());
  return Request;
}

Value reproduceView(const v1::Sighting &Seen, const std::optional<Bundle> &Made,
                    bool HasDownloads) {
  const v1::Finding &Finding = Seen.finding();
  const v1::Job &Job = Seen.job();
  SafeRequest Safe = makeSafe(Job.request());
  const v1::Request &Request = Safe.Request;
  Value Model = object(
      {{"has-repro", hasReproducer(Finding)},
       {"reduces", canBeReduced(Finding)},
       {"plugins", list(Safe.MissingPlugins)},
       {"repro-plugins", list(Safe.MissingPlugins,
                              [](const std::string &Name) {
                                return "--load-pass-plugin " +
                                       inPluginFolder(Name);
                              })},
       {"checked", Request.tool() ? commandLine(Request) : ""},
       {"compared",
        Request.has_baseline()
            ? commandLine(makeSafe(Request.baseline().request()).Request)
            : ""},
       {"own-compiler", isOwnCompiler(Request.llvm()) ? Request.llvm() : ""}});
  if (Made) {
    Safe.MissingPlugins.clear();
    Model.set("bundle", object({{"command", Made->Command},
                                {"runs", Made->CommandThatRuns},
                                {"tools", Made->Tools},
                                {"is-tried", Made->IsTried},
                                {"whole", fileView(savedModule(Job))}}));
  } else if (Request.has_edit() && HasDownloads) {
    v1::Request Saved = savedEdit(Job);
    Value Inputs = list(Saved.side_files(), fileView);
    Inputs.append(fileView(Saved.module()));
    Model.set("inputs", Inputs);
    Model.set("check", Value(checkCommand(Saved, Finding)));
  } else if (Request.tool() && !isFromTest(Finding) && !isRegression(Finding)) {
    Model.set("check", Value(checkCommand(Request, Finding)));
  }
  Model.set("left-out", Value(describeLeftOut(Safe)));
  return Model;
}

} // namespace passblame::web
