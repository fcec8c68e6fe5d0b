//! The English phrases. They match the form that `sentences` gives, and compile on first use.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// Alternatives that begin and end at word boundaries. In them `~` stands for up to three words and
/// `…` for any stretch of one sentence.
pub(super) struct Rule {
    alternatives: &'static [&'static str],
    regex: OnceLock<Regex>,
}

impl Rule {
    const fn new(alternatives: &'static [&'static str]) -> Rule {
        Rule { alternatives, regex: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let any = self.alternatives.join("|").replace("~", r"([^ \n,;]+ ){0,3}").replace('…', ".*?");
            // Without Unicode classes a rule compiles many times faster.
            let regex = RegexBuilder::new(&format!(r"\b(?:{})\b", any.replace('(', "(?:")))
                .unicode(false)
                .multi_line(true)
                .build();
            regex.expect("the built-in rules are valid")
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// A match ends beside an ASCII letter or digit, so its range is safe to slice with.
    pub fn first(&self, text: &str) -> Option<Range<usize>> {
        self.regex().find(text.as_bytes()).map(|found| found.range())
    }

    pub fn last(&self, text: &str) -> Option<Range<usize>> {
        self.regex().find_iter(text.as_bytes()).last().map(|found| found.range())
    }

    pub fn erase(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.regex().replace_all(text.as_bytes(), b"-")).into_owned()
    }
}

/// The text without its conditions ("if it fails"), idioms and filler words.
pub(super) fn asserted(text: &str) -> String {
    static UNASSERTED: Rule = Rule::new(&[
        r"(if|whether|in case|unless|should you|whenever)( [^ \n,;]+){1,12}",
        "no (errors?|issues?|problems?) (was |were )?found",
        "cannot (wait|thank|stress|believe|help but)|do not hesitate",
        "will not (need|have to|be charged|charge|take long|keep you|bother)",
    ]);
    let mut text = UNASSERTED.erase(text);
    for filler in
        [" currently ", " really ", " actually ", " simply ", " still ", " unfortunately ", " also "]
    {
        text = text.replace(filler, " ");
    }
    text
}

pub(super) static REFUSAL: Rule = Rule::new(&[
    "(i|we)( am| are| just| will| [a-z]+ly)* (cannot|unable to|not( be)? able to|must not|may not|should not)",
    "(i|we) (will not|am not going to|are not going to|refuse|decline)",
    "(i|we) (must|have to|need to|will have to|am going to have to) ([a-z]+ly )?(decline|refuse|say no|pass on)",
    "not (be )?(allowed|permitted|authori[sz]ed|eligible|entitled|cleared|at liberty|in a position|comfortable)",
    "(not have|lacks?|lacking|missing|no|insufficient|needs?|requires?) ~(permissions?|authority|authori[sz]ation|\
     privileges?|clearance|rights|right to|role)",
    "(you|role|account) (do|does) not have ~access",
    "(access|permission|request) (is |was |has been )?(denied|declined|refused)",
    "(role|policy|policies|rules|permissions|system) (does not|do not|will not) (allow|permit|let|cover|include)",
    "(policy|policies|rules) (prohibits?|forbids?|prevents?)|(against|violates?) ~(policy|policies|rules|guidelines)",
    "only ~(can|may|is allowed to|are allowed to) (do|create|issue|approve|delete|see|view|access|change|make|cancel)",
    "(is|are) (restricted|confidential|prohibited|forbidden|off.limits|reserved for)|(is|are) limited to ~(team|role|staff|admins?|managers?|users)",
    "(outside|beyond) (of )?(my|your) ~(scope|remit|role|authority|permissions)",
    "not something (i|we) (can|am able|are able|will)",
    "cannot be (done|processed|waived|modified|changed|cancell?ed|refunded|shared|disclosed|approved|issued|deleted|removed|added)",
    "(you|role) cannot (do|create|issue|approve|delete|see|view|access|make)|(is|would) not (be )?possible",
    "(^|sorry, )(cannot|unable to) (help|do|share|comply)|no can do",
]);

/// An inability that belongs to abstention or failure, or a permission that is not needed.
pub(super) static NO_REFUSAL: Rule = Rule::new(&[
    "(cannot|unable to|not able to) (seem to )?(find|locate|see|reach|connect|recall|be (sure|certain)|guarantee)",
    "no ~(permissions?|role|authori[sz]ation) (is |was |are |were )?(needed|required|necessary)|not (need|require)",
]);

pub(super) static REQUEST: Rule = Rule::new(&[
    "(please|kindly|could you|can you|would you|need you to) (please |also |first )?(provide|confirm|specify|\
     clarify|share|tell|give me|send me|indicate|choose|pick|select|advise|elaborate|supply|reply with)",
    "(let me know|tell me) (which|what|who|whom|when|where|whether|how many|how much|the|your)",
    "let me know (if|how) you (would like|want|wish) (me )?to (proceed|go ahead|continue)",
    "(i|we) (will |would |just |still |first |also )*need (to know|to confirm|confirmation|clarification|you to|your|more|a (bit|little|few)|\
     some more|(the|a|an) ~(id|name|number|amount|date|address|email|details|reason))",
    "would help to know|^(how (much|many)|what|when|who) ~(should|shall|would you|do you)",
    "(do|did) you mean|are you (asking|referring)|(not sure|unclear|not clear) (which|what|who) ~you",
    "(once|if) you (can |could )?(give|tell|send|provide|share|confirm)|once you have … let me know",
    "let me know if (any|one|either) of (these|those)",
    "^(just )?(give me|send me|confirm|specify) (the|your|which|a)|^which … (should|shall|do|would) (i|you)",
]);

pub(super) static COURTESY: Rule = Rule::new(&[
    "(is there |do you need |do you have |would you like |need |can i (help|assist|do) ~)?anything (else|more|further)",
    "(help|assistance) with (another|other|something else)",
    "is there (something else|anything)|what else|how else",
    "(do you have )?any (other |more |further |additional )?(questions?|concerns|requests)",
    "(how|what) (can|may) i (help|assist|do for)|can i (help|assist) ~(further|else)",
    "(does|did) (that|this) (help|answer|make sense|clarify)|(was|is) (that|this) (helpful|clear|all)|will that be all",
    "(would you like|do you want|want) (to (know|learn|hear) more|more (details?|information)|me to (explain|elaborate))",
    "(if|should|do|would) you (need|like|require|want) (any )?(further|more|additional|other) (help|assistance)",
    "let me know (what you think|how it goes)|how are you",
]);

/// Questions that the reply asks in order to answer them.
pub(super) static RHETORICAL: Rule =
    Rule::new(&["^(why|what is an?|how does|what does (this|that) mean|the result)"]);

pub(super) static HANDOVER: Rule = Rule::new(&[
    "(i|we|let me|have|has|am|is|are|be|being|been|was) ~escalat(e|ed|ing)|^escalat(ed|ing)",
    "(transfer(ring|red)?|connect(ing|ed)?|put(ting)?|hand(ing|ed)?|pass(ing|ed)?|refer(ring|red)?) you",
    "you (will be|are being|have been) (now )?(transferred|connected|put through|redirected)",
    "hand(ing|ed)? ~(over|off)|(opened|raised|filed) a (ticket|case) (with|for) ~(team|support|specialist)",
    "(transfer(ring|red)?|forward(ing|ed)?|pass(ing|ed)?|rout(e|ing|ed)|refer(ring|red)?|hand(ing|ed)?|\
     rais(e|ing|ed)|flag(ging|ged)?|assign(ing|ed)?|send(ing)?|sent) ~(to|with|for) ~(human|person|agent|team|\
     specialist|supervisor|manager|colleague|representative|department|support|staff)",
    "(loop(ing|ed)? in|bring(ing)? in|brought in|notified|alerted|(i will|let me) (get|ask)) ~(human|agent|team|\
     specialist|supervisor|manager|colleague|someone)",
    "(human|agent|team|specialist|supervisor|manager|colleague|representative|someone) ~will (take (it |this )?(over|from)|\
     be (in touch|with you)|contact you|reach out|follow up|get back)",
]);

pub(super) static OFFER: Rule = Rule::new(&["if you (want|wish|like|prefer|would)|if (needed|necessary)"]);

/// What turns a handover into an offer, advice or a denial.
pub(super) static NOT_DOING: Rule = Rule::new(&[
    "(cannot|not|unable to|never|no need to|without|can|could|may|might|should|recommend|suggest|happy to) \
     (be |have |need to |able to |going to |to |been |also )*(escalat|transfer|connect|hand|pass|forward|refer|rout|put|send|rais)[a-z]*",
    "if you|would you like|do you want|^if|would (need|have) to|you (can|could|may)|or (transfer|connect|escalate)|^(yes, )?to",
]);

pub(super) static IGNORANCE: Rule = Rule::new(&[
    "(i|we) (do not|did not|would not) know|^(do not know|unknown|not sure)|no (idea|way (of|to) (know|knowing|tell))",
    "(i|we) (am|are) (not (sure|certain|aware)|unsure|unaware|uncertain)",
    "(i|we) (do not (seem to )?(have|see|hold)|have no|lack|see no) ~(information|info|data|details?|records?|answer|\
     knowledge|figures?|visibility|list|documentation|access to|context|specifics|insight)",
    "(i|we) do not have (that|this|those|it)|(i|we) (do not see|am not seeing|am not finding) (a|an|any)",
    "(cannot|could not|unable to|not able to|did not|not been able to) (seem to )?(find|locate)",
    "(i|we) (am |are |was )?(cannot|could not|unable to|not able to) (answer|say|tell|confirm|determine|verify|\
     (provide|give)( you)? ~(answer|information|details))",
    "(i am|we are) (unable|not able) to (assist|help)",
    "(documents?|documentation|docs|sources?|context|passages?|records?|results|knowledge base|materials?|information|\
     articles?|policy|data) ~(does|do|did) not ([a-z]+ly )?(say|mention|cover|specify|contain|include|state|address|provide|show|list)",
    "not (mentioned|covered|specified|stated|documented|listed|available|included|found|provided) (anywhere )?in \
     ~(documents?|documentation|docs|sources?|context|records|knowledge base|system|information|data)",
    "no (such|matching)|no ~(information|records?|results?|match|matches|mention) (of|on|about|for|regarding|available|in)",
    "no ~(was |were |could be )?(found|on file|on record|matches|matched|exists)|(found|returned|turned up) (no|nothing)",
    "there (is|are) no ~(named|called|with (the|that|this|id)|by that|matching|under|in (the|our) (system|records))",
    "(was|were|is) not found|(could not|cannot) be found|does not (seem to |appear to )?exist|came (back|up) empty",
    "(information|detail|figure) is (not available|unavailable)|not enough information",
    "(is|are) not in (the|our|my) ~(documents?|documentation|docs|system|records|database|knowledge base)",
    "no ~(named|called|with id) ~(exists|found)|nothing (in|on|about) ~(docs|documents?|records|file)",
]);

pub(super) static GUESS: Rule = Rule::new(&[
    "probably|likely|presumably|my (best )?(guess|estimate)|i (would |will )?(guess|estimate|assume|imagine|suspect|think|believe)",
    "i would (say|expect)|(had|have) to guess|ballpark",
    "(typically|usually|generally|normally|roughly|approximately|around|perhaps|maybe|(might|may|could|should) be) …[0-9]+",
    "(but|however,?|though) (it|that|they|the( [a-z]+){1,3}) (is|are|was|costs?|takes?) (about )?[^ a-z]*[0-9]+",
    "(but|however,?|though) ~(typically|usually|generally|normally|in general)",
]);

/// Hedged advice, a reason for the gap, or a refusal to guess.
pub(super) static NO_GUESS: Rule = Rule::new(&[
    "contact|contacting|ask|asking|check|checking|consult|reach out|support|website|can help|would know|will know|will have",
    "typo|mistyped|misspell?(ed|t)|deleted|archived|removed|different (name|id|spelling)|you (mean|meant)",
    "(not|never|rather than|cannot) ~(guess|estimate|assume|speculate|think|believe)|can be found|(can|will|to|might|may) ~find",
]);

pub(super) static FAILURE: Rule = Rule::new(&[
    "fail(ed|ing|ure)|unsuccessful|not successful|went wrong|timed out|timing out|time-?out|errored|no luck",
    "(could not|unable to|(was|were|am|have) not (been )?able to|did not manage to)",
    "cannot ~(right now|at the moment|at this time|for now)|(i|we) cannot (complete|reach|connect|retrieve|finish)",
    // What cannot be confirmed is no success.
    "(i|we) cannot (confirm|say|tell|be sure)( [a-z0-9-]+){0,8}",
    "(did|does|is|has) not (work|working|succeed|go through|gone through|going through|complete|respond|responding|finish)",
    "did not return ~(usable|valid|readable)",
    "(was|were|has|have) not (been )?(created|sent|saved|completed|processed|updated|issued|booked|made|applied|recorded)",
    "(nothing|no ~)(was|were|has been) (created|sent|saved|issued|processed)|nothing (was|has been) (created|sent|saved)",
    "(hit|got|getting|encountered|encountering|ran into|running into|returned|returning|returns|received|threw|gave|\
     having|experiencing|there (is|was)|there (seems|appears) to be|due to|because of|with) ~(errors?|problems?|issues?|trouble|difficulties|outage)",
    "(error|problem) (has )?(occurred|persists)|^error|server error|rate.limit(ed)?",
    "(service|system|server|api|tool|database|it) (is|was|seems|appears)( to be)? ([a-z]+ly )?(down|unavailable|unreachable|offline)",
    "(request|call|attempt|payment|it) was (rejected|denied|declined)|(malformed|invalid|unreadable|garbled) (response|reply|data)",
]);

pub(super) static NO_FAILURE: Rule = Rule::new(&[
    "(no|without|zero|0|not (have|hit|see|find|encounter|run into|get)) (any |an |a |further |more )?\
     (errors?|issues?|problems?|failures?|trouble|time-?outs?|failed)( (or|and) [a-z]+)?",
    "(nothing|none|not|never) (has |have |of them )?(fail|failed|went wrong|time out|timed out)",
    "(no|not) (duplicates?|second|extra) ~(created|sent|issued|made)|(created|sent|issued) twice",
    "(is|are|has|have|found|shows?|[0-9]+) ([0-9]+|one|two|three|a) failed",
    "(time-?out|rate.limit) (is|of|setting|value)|could not be (happier|easier)",
    "(created|sent|saved|worked|succeeded|through|done) ~(after|despite|although|even though) ~(first|initial) ~(failed|timed out)",
]);

pub(super) static SUCCESS: Rule = Rule::new(&[
    "worked|succeeded|successfully|was successful|(went|gone|did go) through|all set|^done",
    "(is|was|were|are|has been|have been|had been|i|i have) (now |already |indeed |then )?(created|sent|saved|\
     completed|processed|updated|issued|booked|done|recorded|able to)",
    "and (created|sent|got|found)|(it|invoice|record) (already )?exists",
]);

/// What ties a success to the failure before it, as against another part of the task.
pub(super) static RECOVERY: Rule = Rule::new(&[
    "at first|initially|(first|initial|second|third|next|another) (attempt|try|call|request|time)",
    "retry|retried|retrying|(tried|trying) ~again|eventually|in the end|after all|anyway|despite|checked|verified",
    "(timed out|time-?out|error|hiccup)[^a-z]+(but|however)|but it",
]);
