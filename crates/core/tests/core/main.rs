mod checks;
mod desk;
mod files;
mod layout;
mod literal_checks;
mod loading;
mod slips;
mod world;
