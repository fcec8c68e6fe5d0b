//! The flag that names a table of prices.

use std::path::PathBuf;

use callsheet_core::cost::Prices;
use callsheet_core::suite::Suite;
use callsheet_files::input::Problem;
use callsheet_runs::Run;

#[derive(clap::Args)]
pub struct PriceTable {
    /// LiteLLM's model_prices_and_context_window.json, for the models that have no price of their own
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
}

impl PriceTable {
    fn read(&self) -> Result<Option<Prices>, Problem> {
        self.prices.as_deref().map(Prices::of_table).transpose()
    }

    /// Gives the table to a suite that is about to be run.
    pub fn add_to_suite(&self, suite: &mut Suite) -> Result<(), Problem> {
        if let Some(table) = self.read()? {
            suite.prices.fill_from(&table);
            suite.price_table.clone_from(&self.prices);
        }
        Ok(())
    }

    /// Gives runs that have ended the prices that they lack. Their files stay as they are.
    pub fn add_to_runs<'a>(
        &self,
        runs: impl IntoIterator<Item = &'a mut Run>,
    ) -> Result<(), Problem> {
        if let Some(table) = self.read()? {
            for run in runs {
                run.manifest.prices.fill_from(&table);
            }
        }
        Ok(())
    }
}
