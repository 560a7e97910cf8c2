//! The engine protocol.

use crate::Protocol;
use crate::kernel::protocol::Rules;

pub(crate) static RULES: Rules = Rules {
    protocol: Protocol::Engine,
    loops_at: |_, _| Vec::new(),
    operations: &[],
    ..crate::station::RULES
};
