//! Tells from an agent's code whether it posts its calls to `tools_url`.

use regex::Regex;

/// Whether the code makes an address below `tools_url`, as a call needs. To mention it, or to list the
/// tools there, is not enough.
pub(crate) fn posts_calls(code: &str) -> bool {
    let is_comment = |line: &&str| line.starts_with(['#', '*']) || line.starts_with("//");
    let lines = code.lines().map(str::trim_start);
    let code: Vec<&str> = lines.filter(|line| !is_comment(line)).collect();
    let code = code.join("\n");
    let mut names = vec!["tools_url"];
    // As in `url = request["tools_url"]`, `url=$(jq -r .tools_url)` or `{ tools_url: url }`.
    let copy = Regex::new(
        r#"(?m-u)(\w+) *:?= *[\w$.(\["' <-]*tools_url[\w$)\]"' <]*;?$|\btools_url: *(\w+)"#,
    );
    for found in copy.iter().flat_map(|copy| copy.captures_iter(&code)) {
        names.extend(found.get(1).or(found.get(2)).map(|name| name.as_str()));
    }
    let name = format!(r"\b(?:{})\b", names.join("|"));
    // As in `url + "/" + name`, `f"{url}/{name}"` or `"%s/%s" % (url, name)`.
    let below = format!(r#"(?-u){name}["')\]}}]*(?:\s*\+\s*f?["'`])?/|(?:%s|\{{\}})/[ -~]*{name}"#);
    Regex::new(&below).is_ok_and(|below| below.is_match(&code))
}

#[cfg(test)]
mod tests {
    use super::posts_calls;

    #[test]
    fn only_an_address_below_the_url_shows_that_calls_go_there() {
        for code in [
            r#"Request(told["tools_url"] + "/" + name, body)"#,
            r#"post(f"{request['tools_url']}/{name}", args)"#,
            "url = request[\"tools_url\"]\npost(f\"{url}/{name}\")",
            "const { tools_url: url } = told;\nfetch(`${url}/${name}`)",
            "url=$(jq -r .tools_url)\ncurl -d '{}' \"$url/refund\"",
            r#"post("%s/%s" % (told["tools_url"], name))"#,
        ] {
            assert!(posts_calls(code), "{code}");
        }
        for code in [
            r#"urlopen(told["tools_url"]).read()"#,
            "  # Post to {tools_url}/{name} one day.",
            "url = told['tools_url']\npost(base_url + '/chat')",
        ] {
            assert!(!posts_calls(code), "{code}");
        }
    }
}
