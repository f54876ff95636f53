#include "server/web/Pages.h"

#include "server/web/Lists.h"
#include "server/web/Offer.h"
#include "server/web/Overview.h"
#include "server/web/Template.h"
#include "server/web/Views.h"
#include "storage/Groups.h"
#include "storage/Queries.h"
#include "support/text/SweepPhrases.h"
#include "support/text/Views.h"

namespace passblame::web {
namespace {

using Answer = absl::StatusOr<HtmlPage>;

std::string servedPage(const Site &From, const char *Template, Value Model) {
  Model.set("served", true);
  Model.set("root", Value(From.Root));
  return page(Template, std::move(Model));
}

class Pages {
public:
  Pages(const Site &From, std::string Section, const Parameters &Params)
      : From(From), Db(From.Db), Section(std::move(Section)), Params(Params) {}

  Answer serve(const std::string &Id) {
    if (Section.empty())
      return overview();
    if (Section == "passes")
      return listing(Id.empty() ? List::Passes : List::Groups, Id);
    if (Section == "groups")
      return listing(Id.empty() ? List::Groups : List::Findings, Id);
    if (Section == "findings")
      return Id.empty() ? listing(List::Findings) : finding(Id);
    if (Section == "sweeps")
      return Id.empty() ? listing(List::Sweeps) : sweep(Id);
    if (Section == "unchecked")
      return listing(List::Unchecked, Id);
    if (Section == "jobs")
      return Id.empty() ? listing(List::Jobs) : job(Id);
    return absl::NotFoundError("there is no such page");
  }

private:
  HtmlPage show(const char *Template, Value Model) const {
    Model.set("at-" + Section, true);
    return {servedPage(From, Template, std::move(Model))};
  }

  Answer overview() {
    ASSIGN_OR_RETURN(Value Model, overviewView(Db, Params));
    return show("overview", std::move(Model));
  }

  Answer listing(List Kind, const std::string &Owner = "") {
    ASSIGN_OR_RETURN(ListView View, listView(Db, Kind, Owner, Params));
    return HtmlPage{show("list", std::move(View.Model)).Html, View.Mistake};
  }

  Answer finding(const std::string &Id) {
    ASSIGN_OR_RETURN(Offer Offered, Offer::of(From, Id));
    ASSIGN_OR_RETURN(KnownGroups Known, findKnownGroups(Db));
    const v1::Finding &Finding = Offered.sighting().finding();
    Value Model = findingView(Offered.sighting());
    Model.set("reproduce", Offered.view());
    Model.set("report", reportedView(Known[Finding.group()]));
    Model.set("title", Value(headline(Finding)));
    return show("finding", std::move(Model));
  }

  Answer sweep(const std::string &Id) {
    ASSIGN_OR_RETURN(v1::SweepReport Report, judgeAsAsked(Db, Id, Params));
    Value Model = sweepView(Report);
    Model.set("title", Value(headline(Report)));
    if (Report.sweep().state() == v1::SWEEP_STATE_RUNNING)
      Model.set("reloads", ReloadWhileBusy);
    return show("sweep", std::move(Model));
  }

  Answer job(const std::string &Id) {
    ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
    ASSIGN_OR_RETURN(KnownGroups Known, findKnownGroups(Db));
    Value Model = jobView(Job, Known);
    Model.set("title", Value(Job.request().module().name()));
    if (!Job.has_report())
      Model.set("reloads", ReloadWhileBusy);
    return show("job", std::move(Model));
  }

  const Site &From;
  Database &Db;
  const std::string Section;
  const Parameters &Params;
};

} // namespace

HtmlPage servePage(const Site &From, const std::string &Path,
                   const Parameters &Params) {
  std::string_view Rest = after(Path, "/");
  Answer Made = Pages(From, std::string(before(Rest, "/")), Params)
                    .serve(std::string(after(Rest, "/")));
  return Made.ok() ? *std::move(Made)
                   : HtmlPage{errorPage(From, Made.status()), Made.status()};
}

std::string errorPage(const Site &From, const absl::Status &Failure) {
  return servedPage(
      From, "error",
      object({{"title",
               absl::IsNotFound(Failure) ? "Not found" : "That did not work"},
              {"error", std::string(Failure.message())}}));
}

} // namespace passblame::web
