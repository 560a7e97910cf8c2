//! The cycle protocol.

use crate::Protocol;
use crate::kernel::protocol::Rules;

pub(crate) static RULES: Rules = Rules {
    protocol: Protocol::Cycle,
    loops_at: |_, _| Vec::new(),
    operations: &[],
    ..crate::station::RULES
};
