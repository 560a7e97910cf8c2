//! The station protocol's entry points.
use crate::api::operation::info;
use crate::commands::*;
use crate::kernel::{draft::Draft, error::Result, locate::holds, path, protocol::Rules};
use crate::replies::*;
use crate::{Location, Protocol, Refusal};
fn absent<T>() -> Result<T> {
    Err(Refusal::invalid("not built").into())
}
pub(crate) static RULES: Rules = Rules {
    protocol: Protocol::Station,
    loops_at: |files, dir| {
        if holds(files, dir, "loop_station") {
            vec![Location::new(Protocol::Station, dir, &path::join(dir, "loop_station"))]
        } else {
            vec![]
        }
    },
    status: |_| absent(),
    next: |_, _| absent(),
    audit: |_, _| absent(),
    operations: &[
        info::<Init>(),
        info::<Start>(),
        info::<Submit>(),
        info::<Ready>(),
        info::<Review>(),
        info::<Decide>(),
        info::<Signal>(),
        info::<Repair>(),
        info::<Approve>(),
        info::<Measure>(),
        info::<Compare>(),
        info::<Variant>(),
        info::<Edit>(),
        info::<Restore>(),
        info::<Compact>(),
        info::<Status>(),
        info::<Next>(),
        info::<Wait>(),
        info::<Log>(),
        info::<Resume>(),
        info::<MayWrite>(),
        info::<Audit>(),
    ],
};
pub(crate) fn init(_: &mut Draft, _: &Init) -> Result<InitReply> {
    absent()
}
pub(crate) fn start(_: &mut Draft, _: &Start) -> Result<StepReply> {
    absent()
}
pub(crate) fn submit(_: &mut Draft, _: &Submit) -> Result<StepReply> {
    absent()
}
pub(crate) fn ready(_: &mut Draft, _: &Ready) -> Result<StepReply> {
    absent()
}
pub(crate) fn review(_: &mut Draft, _: &Review) -> Result<StepReply> {
    absent()
}
pub(crate) fn decide(_: &mut Draft, _: &Decide) -> Result<StepReply> {
    absent()
}
pub(crate) fn signal(_: &mut Draft, _: &Signal) -> Result<StepReply> {
    absent()
}
pub(crate) fn repair(_: &mut Draft, _: &Repair) -> Result<StepReply> {
    absent()
}
pub(crate) fn approve(_: &mut Draft, _: &Approve) -> Result<ApproveReply> {
    absent()
}
pub(crate) fn measure(_: &mut Draft, _: &Measure) -> Result<MeasureReply> {
    absent()
}
pub(crate) fn compare(_: &mut Draft, _: &Compare) -> Result<Comparison> {
    absent()
}
pub(crate) fn variant(_: &mut Draft, _: &Variant) -> Result<VariantReply> {
    absent()
}
pub(crate) fn edit(_: &mut Draft, _: &Edit) -> Result<EditReply> {
    absent()
}
pub(crate) fn restore(_: &mut Draft, _: &Restore) -> Result<EditReply> {
    absent()
}
pub(crate) fn compact(_: &mut Draft, _: &Compact) -> Result<StepReply> {
    absent()
}
pub(crate) fn log(_: &mut Draft, _: &Log) -> Result<LogReply> {
    absent()
}
pub(crate) fn resume(_: &mut Draft, _: &Resume) -> Result<ResumeReply> {
    absent()
}
pub(crate) fn may_write(_: &mut Draft, _: &MayWrite) -> Result<MayWriteReply> {
    absent()
}
