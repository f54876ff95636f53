#include "client/render/CiFormats.h"
#include "server/web/Views.h"
#include "support/text/Phrases.h"

namespace passblame {

/// The report of a single check lacks its request, which the commands need.
static void addRequest(v1::Sighting &Example, const FindStored &Find) {
  v1::Request &Request = *Example.mutable_job()->mutable_request();
  if (Request.tool())
    return;
  absl::StatusOr<v1::Sighting> Stored = Find(Example.finding().id());
  if (!Stored.ok())
    return;
  // An equal module may have come first, under another name.
  std::string Path = Request.module().name();
  Request = Stored->job().request();
  if (!Request.has_origin() && !Example.job().report().job_id().empty())
    Request.mutable_module()->set_name(Path);
}

/// In a lit test, an earlier command may have made the module. No file has it
/// then, so no command can be given for it.
static void forgetDerivedModule(v1::Job &Job) {
  if (!Job.request().has_origin() &&
      Job.request().module().name() != Job.report().path())
    Job.mutable_request()->clear_tool();
}

absl::StatusOr<std::string> html(const v1::SweepReport &Report,
                                 const ForEachResult &ForEach,
                                 const FindStored &Find) {
  // A group's example comes without its diffs, which the results have.
  v1::SweepReport Whole = Report;
  std::map<std::string, v1::Sighting *> Examples;
  for (v1::Group &Group : *Whole.mutable_groups())
    Examples[Group.example().finding().id()] = Group.mutable_example();
  RETURN_IF_ERROR(ForEach([&](const v1::Report &Result) {
    if (!Report.has_sweep() && Result.verdict() == v1::VERDICT_CLEAN)
      Whole.add_notes(Result.path() + " is clean: " +
                      join({coverage(Result), describeSetup(Result)}, "; "));
    for (const v1::Finding &Finding : Result.findings())
      if (auto Example = Examples.extract(Finding.id())) {
        *Example.mapped()->mutable_finding() = Finding;
        *Example.mapped()->mutable_job()->mutable_report() = Result;
        addRequest(*Example.mapped(), Find);
        forgetDerivedModule(*Example.mapped()->mutable_job());
      }
  }));
  return web::standalonePage(Whole);
}

} // namespace passblame
