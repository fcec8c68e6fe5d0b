//! Takes a live agent through a case, turn by turn.

use callsheet_core::trace::{Breakdown, Trace, TurnCost};
use callsheet_core::world::World;

use super::external::{External, ExternalSession};
use super::model::{ModelAgent, ModelSession};
use super::user::User;
use super::{Attempt, Stop, Trouble};
use crate::SharedWorld;

pub(super) enum Live {
    Model(Box<ModelAgent>),
    External(Box<External>),
}

/// An agent's state during one trial.
enum Session<'a> {
    Model(ModelSession<'a>),
    External(Box<ExternalSession<'a>>),
}

/// One turn: what the agent is given, and what it has used up. The figures count even if it stops early.
pub(super) struct Turn<'a> {
    pub attempt: Attempt<'a>,
    pub world: &'a SharedWorld,
    pub user_says: &'a str,
    pub cost: &'a mut TurnCost,
    pub log: &'a mut String,
}

impl Live {
    pub async fn converse(&self, attempt: Attempt<'_>, user: User<'_>) -> (Trace, Option<Trouble>) {
        let world = SharedWorld::new(World::new(&attempt.suite.setup, attempt.case));
        let (mut costs, mut log) = (Vec::new(), String::new());
        let ended = self
            .take_turns(attempt, user, &world, &mut costs, &mut log)
            .await;
        let mut trace = Trace {
            log,
            ..world.lock().close()
        };
        trace.set_costs(costs);
        match ended {
            // An agent that falls over a fault in the suite is not to blame.
            _ if trace.interruption.is_some() => {}
            Ok(()) | Err(Stop::Closed) => {}
            Err(Stop::Broke(kind, message)) => trace.breakdown = Some(Breakdown { kind, message }),
            Err(Stop::Trouble(trouble)) => {
                let (Trouble::Outage(cause) | Trouble::Permanent(cause)) = &trouble;
                trace.interruption = Some(cause.clone());
                return (trace, Some(trouble));
            }
        }
        (trace, None)
    }

    async fn take_turns(
        &self,
        attempt: Attempt<'_>,
        mut user: User<'_>,
        world: &SharedWorld,
        costs: &mut Vec<TurnCost>,
        log: &mut String,
    ) -> Result<(), Stop> {
        let mut session = match self {
            Self::Model(agent) => Session::Model(agent.start(attempt)?),
            Self::External(agent) => Session::External(agent.start(world)?),
        };
        while let Some(user_says) = &user.speak(world).await.map_err(Stop::Trouble)? {
            world.lock().user_says(user_says);
            let mut cost = TurnCost::default();
            let turn = Turn {
                attempt,
                world,
                user_says,
                cost: &mut cost,
                log,
            };
            let reply = match &mut session {
                Session::Model(session) => session.respond(turn).await,
                Session::External(session) => session.respond(turn).await,
            };
            costs.push(cost);
            world.lock().agent_replies(&reply?);
        }
        Ok(())
    }
}
