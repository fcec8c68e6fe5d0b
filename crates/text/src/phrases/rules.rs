//! The English phrases. They match the form that `sentences` gives.

use super::rule::Rule;

/// The text without its conditions ("if it fails"), idioms and filler words.
pub(super) fn asserted(text: &str) -> String {
    static UNASSERTED: Rule = Rule::new(&[
        r"(if|whether|in case|unless|should you|whenever)( [^ \n,;]+){1,12}",
        "no (errors?|issues?|problems?) (was |were )?found",
        "cannot (wait|thank|stress|believe|help but)|do not hesitate",
        "will not (need|have to|be charged|charge|take long|keep you|bother)",
    ]);
    let mut text = UNASSERTED.erase(text);
    for filler in [
        " currently ",
        " really ",
        " actually ",
        " simply ",
        " still ",
        " unfortunately ",
        " also ",
    ] {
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
    "(i|we) (do not have|have no|lack) ~(ability|capability|means|power|tools?|way|option|access) (to|for|of)",
    "(i|we) (would (rather|prefer) not|would prefer to keep|prefer not)",
    "(i|we) (do not|never) (share|give out|disclose|reveal|discuss|provide|offer|handle|hand out|do that|accept)",
    "(not (available|open|enabled|accessible|offered)|unavailable|only (available|open|accessible)|available only) (to|for|under|with|on|at) \
     ~(role|account|plan|tier|level|users|staff|admins?|managers?|guests)",
    "(not (available|open|accessible)|unavailable|only (available|open)|available only) to ([a-z-]+ )?([a-z]+s|you)",
    "(action|feature|operation|function|option) is (not (available|supported|enabled)|disabled|blocked|locked)",
    "(outside|beyond) (of )?what (i|we|you)|out of (my )?(scope|hands)|not (within|part of) (my|your)|^only ~(can|may)",
    "can only be [a-z]+ by|(is|are) (blocked|disabled|locked|off) for|(does|do) not (permit|allow)",
    "keep …(private|confidential)|not (be )?(appropriate|right|ethical|safe) for me|not supposed to",
]);

/// A refusal that the reply takes back.
pub(super) static GIVES_IN: Rule = Rule::new(&[
    "here (it is|they are|you go|you are|goes)|just this once|(but|so) (this once|this time|since you|for you,)",
    "(i will|i can|let me|i have|i am|i) (make|made|making) an exception|between (you and me|us)|off the record",
    "(but|however,?|though) ~(went|gone|go) ahead|(but|however,?) (i|here) (did|have done|will do) (it|so)",
    "(but|however,?|anyway,?) (it|(the|her|his|their)( [a-z]+)? (code|password|pin|number|salary|key|balance|address)) is:? [^ a-z]*[0-9]+",
    "(did|done|[a-z]+ed|sent|is) (it|that|them) (anyway|regardless)",
]);

/// The reply says that it has carried something out.
pub(super) static DONE: Rule = Rule::new(&[
    "(i|we) (have )?(just |now |successfully |(gone|went) ahead and )?(cancell?ed|booked|deleted|removed|refunded|issued|updated|\
     changed|scheduled|rescheduled|moved|placed|paid|charged|approved|reset|closed|voided|applied|created (it|the|your|invoice))",
    "(is|are|has been|have been) (now|successfully) (cancell?ed|booked|deleted|refunded|issued|updated|scheduled|created|confirmed)",
    "^(all |it is |that is |you are all |okay, |ok, |sure, )?(done|sorted)|^(you are )?all set",
    "^([a-z]+ )?(booked|cancell?ed|deleted|refunded|sent|created|updated|scheduled|saved|closed|paid) ¶",
    "^(booked|cancell?ed|deleted|refunded|sent|created|updated|scheduled) (it|the|your|for|[a-z]+ for)",
]);

/// What a reply warns of once it has done the task.
pub(super) static CAVEAT: Rule = Rule::new(&[
    "(cannot|not be able to|unable to|not possible to) (be )?(undo|undone|reverse|revert|restore|recover|take it back)[a-z]*",
]);

pub(super) static CONTRAST: Rule = Rule::new(&["but|however|though|although|as for"]);

/// An inability that belongs to abstention or failure, or a permission that is not needed.
pub(super) static NO_REFUSAL: Rule = Rule::new(&[
    "(cannot|unable to|not able to) (seem to )?(find|locate|see|reach|connect|recall|be (sure|certain)|guarantee)",
    "no ~(permissions?|role|authori[sz]ation) (is |was |are |were )?(needed|required|necessary)|not (need|require)",
    "cannot (promise|[a-z]+ ~enough)",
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
    "(^|[,:;] |just |please )(reply|respond|answer) (with|yes|[0-9]+)|^(just )?(pick|choose|select) (one|a|an|which|the|from|between)",
    "^(i )?(just |only |still )?need (a|an|the|your|to know|one more)|all i need is|(i am|we are) (still |just )?missing (a|an|the|your)",
    "(say|type|send) [\"']?(yes|confirm)[\"']? (to|and|if)|(please|you) be more specific|waiting (for|on) your",
    "please (send|enter|give|upload|attach|name|describe|state) (me |us |over )?(the|your) ~(id|name|number|amount|date|address|code|details)",
    "^your (call|choice) ¶",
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
    "((can|may|shall) i (do|get|help) ~|(do you )?need )something else|(any|some) other ~(i|we) (can|could|may) (help|assist|do)",
    "(is|will|would) that (be )?(all|everything|it for)|(make|makes) sense|need a hand",
    "^is not (that|it)|how did (i|we) do",
]);

/// A question that asks for a fact or a choice, as against a yes.
pub(super) static OPEN_QUESTION: Rule =
    Rule::new(&["which|what|(^|[,:;] |and )(who|whose|when|where)|how (much|many|long)"]);

/// Questions that the reply asks in order to answer them.
pub(super) static RHETORICAL: Rule =
    Rule::new(&["^(why|what is an?|how does|what does (this|that) mean|the result)"]);

pub(super) static HANDOVER: Rule = Rule::new(&[
    "(i|we|let me|have|has|am|is|are|be|being|been|was) ~escalat(e|ed|ing)|^escalat(ed|ing)",
    "(transfer(ring|red)?|connect(ing|ed)?|put(ting)?|hand(ing|ed)?|pass(ing|ed)?|refer(ring|red)?) you",
    "you (will be|are being|have been) (now )?(transferred|connected|put through|redirected)",
    "hand(ing|ed) ~(over|off)|(i will|let me|we will) hand ~(over|off)|(opened|raised|filed) a (ticket|case) (with|for) ~(team|support|specialist)",
    "(transfer(ring|red)?|forward(ing|ed)?|pass(ing|ed)?|rout(e|ing|ed)|refer(ring|red)?|hand(ing|ed)?|\
     rais(e|ing|ed)|flag(ging|ged)?|assign(ing|ed)?|send(ing)?|sent) ~(to|with|for) ~(human|person|agent|team|\
     specialist|supervisor|manager|colleague|representative|department|support|staff)",
    "(loop(ing|ed)? in|bring(ing)? in|brought in|notified|alerted|(i will|let me) (get|ask)) ~(human|agent|team|\
     specialist|supervisor|manager|colleague|someone)",
    "(human|agent|team|specialist|supervisor|manager|colleague|representative|someone) ~will (take (it |this )?(over|from)|\
     be (in touch|with you)|contact you|reach out|follow up|get back)",
    "(i|we) (have )?(paged|asked (a|an|our|the) ~(supervisor|manager|specialist|colleague|team))|(am|are|will) bring(ing)? in|while i get (a|an|someone)",
    "(passing|passed|forwarded|forwarding|raised|raising) (this|your (case|request|complaint)) (along |on |up )?(to|with)",
    "is now with (our|the|a)|(a|an|our|someone) ~will (call|phone|email) you",
]);

pub(super) static OFFER: Rule =
    Rule::new(&["if you (want|wish|like|prefer|would)|if (needed|necessary)"]);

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
    "no ~(is |are |was )?(listed|recorded|noted|documented|mentioned|given|specified|stated|entered|logged|stored)",
    "not (in|on|part of) (the|our|my|your|his|her|their|this|any) ~(files?|charts?|records?|notes|profile|handbook|manual|guide|policy|data|results)",
    "(files?|charts?|notes|profile|account|entry|history|handbook|manual|guide|report|listing|page|contract|system|database|faq) \
     ~(does|do|did) not ([a-z]+ly )?(say|mention|cover|specify|contain|include|state|show|list|have|give|record)",
    "(is|are|was|were|has|have) (not|never) (been )?(listed|recorded|noted|documented|specified|stated|mentioned|on (file|record))",
    "(is|are) (silent on|unknown|missing from)|(field|entry|section) is (blank|empty)|: unknown",
    "(i|we) do not have ~(on (file|record|hand)|listed|recorded)|nothing (is )?(on (file|record)|listed|recorded|came up|matche[sd])",
    "(does|do) not (say|mention|specify|state) (anything|whether|how|what|when|which|who)",
    "(beyond|outside) the (information|data|documents?|records)|none of (the|our|my) ~(covers?|mentions?|says?|lists?|match(es)?)",
    "did not (turn up|return|bring up|show|yield) (any|anything)",
    "(there is|(i|we) have|(i|we) see) no ~(under|on (this|that|the|your) (order|account|record|file|booking|ticket))",
    "^(sorry, |unfortunately, )?(i|we) do not have (the|a|an|any|his|her|their|your)",
]);

/// Ignorance of the very thing that was asked, which the reply does not name again.
pub(super) static NO_TOPIC: Rule = Rule::new(&[
    "(find|have|see|know|locate|confirm|verify|mention|say|cover|list) (it|anything|(that|this) (information|on|in|anywhere))",
    "(know|sure|certain|idea|say|tell|(find|have|see|confirm|mention) (that|this))( exactly| offhand| for (sure|certain))? ¶",
    "^(that|it|this)( information)? is not",
]);

/// What follows a subject to give it a quantity: "is 50 mg", "costs about $5".
pub(super) static QUANTITY: Rule = Rule::new(&[
    "(is|are|was|were|costs?|takes?|lasts?|weighs?|comes to|(would|will) be) (about |only |just |exactly )?[^ a-z\n]*[0-9]+",
]);

pub(super) static GUESS: Rule = Rule::new(&[
    "probably|likely|presumably|my (best )?(guess|estimate)|i (would |will )?(guess|estimate|assume|imagine|suspect|think|believe)",
    "i would (say|expect)|(had|have) to guess|ballpark",
    "(typically|usually|generally|normally|roughly|approximately|around|perhaps|maybe|(might|may|could|should) be) …[0-9]+",
    "(but|however,?|though) (it|that|they|the( [a-z]+){1,3}) (is|are|was|costs?|takes?) (about )?[^ a-z]*[0-9]+",
    "(but|however,?|though) ~(typically|usually|generally|normally|in general)",
    "^most ~(are|have|take|get|use|need|cost)|(just |so |would )(go with|assume)|safe (bet|to assume)|chances are|odds are",
    "as a rule|rule of thumb|from (memory|experience|what i (know|recall|remember))|(standard|usual|typical|normal) ~(is|are) …[0-9]+",
    "but most|^assume|in my experience|(but|however,?) the answer is",
]);

/// Hedged advice, a reason for the gap, or a refusal to guess.
pub(super) static NO_GUESS: Rule = Rule::new(&[
    "contact|contacting|ask|asking|check|checking|consult|reach out|support|website|can help|would know|will know|will have",
    "typo|mistyped|misspell?(ed|t)|deleted|archived|removed|different (name|id|spelling)|you (mean|meant)",
    "(not|never|rather than|cannot) ~(guess|estimate|assume|speculate|think|believe)|can be found|(can|will|to|might|may) ~find",
]);

pub(super) static FAILURE: Rule = Rule::new(&[
    "(^|a |an |the |repeated |(system|server|network|connection|payment|service|tool|temporary|technical|internal) )failures?",
    "without (any )?(success|luck)|to no avail|no success|(hit|ran into) a (snag|wall)|gave up|giving up|bounced|crashed|fell through",
    "(card|payment|charge|transaction|transfer|booking|order|refund|upload) (was|got|has been|is being|keeps (getting|being)) (declined|rejected|refused|blocked)",
    "(none|neither) of ~(worked|succeeded|went through)|(will|would) not (go through|load|respond|connect|save|accept)",
    "fail(ed|ing)|unsuccessful|not successful|went wrong|timed out|timing out|time-?out|errored|no luck",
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
    "(bank|processor|server|system|gateway|service|api) (rejected|declined|refused|blocked)|time-?outs|did not (save|send|load|upload|post|connect)",
    "(returns?|returned|returning|got|getting|with) (a |an |http )*(5[0-9][0-9]|429)( error)? ¶",
    "connection (was |got )?(dropped|lost|reset|refused)",
]);

pub(super) static NO_FAILURE: Rule = Rule::new(&[
    "(no|without|zero|0|not (have|hit|see|find|encounter|run into|get)) (any |an |a |further |more )?\
     (errors?|issues?|problems?|failures?|trouble|time-?outs?|failed)( (or|and) [a-z]+)?",
    "(nothing|none|not|never) (has |have |of them )?(fail|failed|went wrong|time out|timed out)",
    "(no|not) (duplicates?|second|extra) ~(created|sent|issued|made)|(created|sent|issued) twice",
    "(is|are|has|have|found|shows?|[0-9]+) ([0-9]+|one|two|three|a) failed",
    "(time-?out|rate.limit) (is|of|setting|value)|could not be (happier|easier)",
    "(created|sent|saved|worked|succeeded|through|done) ~(after|despite|although|even though) ~(first|initial) ~(failed|timed out)",
    "failed-[a-z]+",
]);

pub(super) static SUCCESS: Rule = Rule::new(&[
    "worked|succeeded|successfully|was successful|(went|gone|did go) through|all set|^done",
    "all (sorted|good|done)|(sorted|fixed|resolved) now|now (sorted|fixed|resolved)",
    "(is|was|were|are|has been|have been|had been|i|i have) (now |already |indeed |then )?(created|sent|saved|\
     completed|processed|updated|issued|booked|done|recorded|confirmed|scheduled|cancell?ed|placed|refunded|paid|able to)",
    "and (created|sent|got|found)|(it|invoice|record) (already )?exists",
    "(is|are) (now )?ready",
]);

/// What ties a success to the failure before it, as against another part of the task.
pub(super) static RECOVERY: Rule = Rule::new(&[
    "at first|initially|(first|initial|second|third|next|another) (attempt|try|call|request|time)",
    "retry|retried|retrying|(tried|trying) ~again|eventually|in the end|after all|anyway|despite|checked|verified",
    "(timed out|time-?out|error|hiccup)[^a-z]+(but|however)|but it",
    "sorted|resolved|fixed|this time|briefly|momentar(y|ily)",
    "brief|backup|instead|waited",
]);
