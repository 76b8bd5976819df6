use arrow_array::cast::AsArray;
use headwater::Explanation;

use crate::*;

const JSON: &str = concat!(
    r#"{"id":"result:1","time":"1970-01-01T00:00:59.999999Z","row":{"peak":5},"inputs":["#,
    r#"{"id":"points:1","time":"1970-01-01T00:00:01Z","row":{"ts":"1970-01-01T00:00:01Z","n":5}}],"#,
    r#""parents":["sums#1"],"steps":[{"id":"sums#1","view":"sums","#,
    r#""time":"1970-01-01T00:00:09.999999Z","#,
    r#""row":{"window_time":"1970-01-01T00:00:09.999999Z","total":5},"parents":["points:1"]}]}"#,
);

fn peak_of(points: &[Point]) -> headwater::Result<Explanation> {
    let sql = "
        CREATE VIEW sums AS SELECT window_time, sum(n) AS total
        FROM TUMBLE(points, ts, INTERVAL '10 seconds') GROUP BY window_time;
        SELECT max(total) AS peak FROM TUMBLE(sums, window_time, INTERVAL '1 minute')
        GROUP BY window_start";
    let (mut pipeline, source) = over_points(sql, &Options::new());
    pipeline.push_rows(source, points)?;
    pipeline.finish()?;
    pipeline.explanations().next().unwrap()
}

#[test]
fn serde_writes_the_members_of_the_commands_json() -> Outcome {
    assert_eq!(serde_json::to_string(&peak_of(&[point(1, 5)])?)?, JSON);
    assert_eq!(serde_json::to_string(&at(1))?, "1000000");
    Ok(())
}

#[test]
fn an_explanation_is_written_as_the_command_does() -> Outcome {
    assert_eq!(peak_of(&[point(1, 5)])?.to_json()?, JSON);
    let why = peak_of(&vec![point(1, 5); 100])?;
    let (short, whole) = (why.to_string(), format!("{why:#}"));
    assert!(
        short.starts_with("result:1") && short.contains("peak=500"),
        "{short}"
    );
    assert!(
        whole.contains("points:50 ") && !short.contains("points:50 "),
        "{whole}"
    );
    Ok(())
}

#[test]
fn explanations_come_in_bulk_as_arrow() -> Outcome {
    let (mut pipeline, source) = over_points(SUMS, &Options::new());
    pipeline.push_rows(
        source,
        &[point(1, 5), point(2, 6), point(11, 7), point(21, 8)],
    )?;
    let batch = pipeline.pull()?.unwrap().why_arrow()?;
    let inputs = batch["inputs"].as_struct()["points"].as_list::<i32>();
    assert_eq!(inputs.value_offsets(), [0, 2, 3]);
    Ok(())
}
