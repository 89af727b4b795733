"""Spellings, and the words that carry grammar, time and intent."""

from turnline.language.es.number_words import HUNDREDS_VALUES, NUMBER_VALUES
from turnline.language.grammar import split_words
from turnline.language.translation.tables import parse_word_table

SPELLINGS = {word: str(value) for word, value in NUMBER_VALUES.items()} | parse_word_table("""
    dies: 10; onse: 11
    lun lunez: lunes; martez: martes; mie mier mierc miercole mierkoles miercolez: miercoles
    jue juev juves juebes jueve juevez: jueves; vie vier biernes vierne viernez: viernes; sab savado sabdo: sabado
    dom: domingo; ene: enero; feb: febrero; abr: abril; may: mayo; jun: junio; jul: julio
    sep sept setiembre: septiembre
    oct: octubre; nov: noviembre; dic: diciembre; mnn mnna mna manan maniana manyana mnana: manana; oy: hoy
    prox: proximo; sem: semana; min mins: minutos; hr: hora; tard trde: tarde; desp dsp despue: despues
    q k ke qe: que; xq pq porq porke: porque; pa: para; x: por; d: de; tb tmb tmbn: tambien; bn: bien; ta: esta
    porfavor porfa porfis porfas porfi plis xfa xfavor xfis pf: porfavor; grax grcs grasias graciass gracia grs: gracias
    sip simon sipi cii: si; nop: no; kiero qiero: quiero; kisiera qisiera quiciera: quisiera
    nesecito nesesito nececito: necesito; sita: cita; aser acer: hacer; ora: hora; ola: hola; ai: hay
    canselar: cancelar; canbiar camviar: cambiar; kuanto qanto: cuanto; msj msjs msg: mensajes
    lune: lunes; marte: martes; pasao: pasado; mann: manana; zi: si; yamo: llamo; llamadita: llamada; citita: cita
    dadme: denme; okis oki: ok; tngo: tengo; pdo: puedo; boy: voy; ud uds: usted; num: numero; aki: aqui; ahy: ahi
""")

FUNCTION_WORDS = dict.fromkeys(HUNDREDS_VALUES, "hundred") | parse_word_table("""
    el la los las: the; un una: a; unos unas: some; de: of; del: of the; al: to the; en: in; con: with; sin: without
    para por: for; pal: for the; y e: and; o u: or; ni: nor; tampoco: not; pero sino: but; porque: because; si: if
    aunque: though
    que: that; qué: what; se lo le les te nos pues ¡: ; ya: now; yo: i; usted ustedes: you; ella: she; ellos: they
    mi mis: my; su sus tu tus: your; nuestro nuestra: our; este esta: this; ese esa eso: that; esto: this
    estos estas: these; esos esas: those; es: is; son estan: are; era fue: was; sera: will be; seria estaria: would be
    estoy toy: i am now; estamos somos: we are; tengo: i have; tenemos: we have; tenia: i had; tiene: has
    tienen: have; hay: there is; ser estar: be
    eres sos sois: are you; fui: i went; estaba estuve: was; estaban: were; tuve: i had
    habia: there was; iba: was going
    dice: says; dijo dijeron: said; dije: i said; sabe sabes saben: do you know; pude podia: i could; vine: i came
    nosotros nosotras: we; ellas: they; contigo: with you; tuyo suyo: yours; muchos varios: many
    algunos algunas: some; casi: almost; bastante: quite; ademas: also; mientras: while
    lejos: far; afuera: outside; gente: people
    necesito ocupo: i need; necesitamos: we need; necesita: needs; prefiero preferiria: i prefer; voy: i am going
    cuando: when; donde: where; como: how; cual cuales: which; quien: who; cuanto cuanta: how much
    cuantos cuantas: how many; muy: very; mas: more; menos excepto salvo: except; tambien: also; solo solamente: only
    algo: something; nada: nothing; alguien: someone; nadie: nobody; algun alguna alguno: any; todo toda todos: all
    otro otra: another; mismo misma: same; cada: every; mucho mucha: a lot; poco: a little; nunca jamas: never
    siempre: always; todavia aun: still; aqui aca: here; ahi alli alla: there; asi: like so; entonces: then
    mejor: instead; antes: before; despues: after; luego: later; hasta: until; desde: since; entre: between
    durante: during; sobre alrededor: around; ahora ahorita: now; pronto: soon; quizas quiza: maybe; depende: depends
    mil: thousand; millon millones: million; docena docenas: dozen; medio: half; manejando conduciendo: driving
    lunes: monday; martes: tuesday; miercoles: wednesday; jueves: thursday; viernes: friday; sabado: saturday
    domingo: sunday; sabados: saturdays; domingos: sundays; enero: january; febrero: february; marzo: march
    abril: april; mayo: may; junio: june; julio: july; agosto: august; septiembre: september; octubre: october
    noviembre: november; diciembre: december; hoy: today; manana: tomorrow; ayer: yesterday; anoche: last night
    tarde: late; noche: night; madrugada: dawn; mediodia: noon; temprano tempranito: early; media: half
    navidad: christmas; pascua: easter; santo feriado festivo puente quincena vacaciones: holiday
    creo: i think; cuarto: quarter; minuto minutos: minutes; hora: hour; horas: hours; dia: day; dias: days
    semana: week
    semanas: weeks; mes: month; meses: months; ano: year; anos: years; fecha: date; proximo proxima siguiente: next
    primero primera primer: first; segundo: second; ultimo ultima: last; horario horarios: hours
    disponible disponibles: available; libre libres: free; disponibilidad: availability; ocupado ocupada: busy
    perfecto perfecta: perfect; excelente: excellent; genial estupendo buenisimo chevere: great; correcto: correct
    exacto exactamente: exactly; confirmado confirmada: confirmed; hemos: we have; acabo: i just
    afirmativo: yes; nel: no; adelante: go ahead
    acepto: i accept; bien: fine; mal: wrong
    hagale obvio: of course; barbaro: great; borrarla quitarla eliminarla: cancel it; confirmarla: confirm it
    suscripcion: subscription; contactos: contacts; sistema: system; comunicaciones: messages; nones: no
    confirmo confirmar confirma confirmamos: confirm; confirmala confirmalo confirmela confirmelo: confirm it
    incorrecto equivocado equivocada: wrong; imposible: impossible; posible: possible; opcion: option
    cita turno reservacion reserva: appointment; citas turnos: appointments; llamada: call; visita: visit
    consulta valoracion evaluacion: consultation; agendar reservar programar apartar agende agenda reserve: book
    agendarla agendarlo reservarla reservarlo agendala agendalo agendela agendelo reservala reservalo reservela: book it
    reservelo apartala apartalo: book it; agendarme agendame agendeme anotame anoteme apuntame apunteme: book me
    cancelar anular cancela cancele cancelen anule anula: cancel; cancelacion: cancellation; cancelame canceleme: cancel
    cancelarla cancelarlo cancelala cancelalo cancelela cancelelo cancelenla anularla anulala anulela: cancel it
    cambiar cambia cambie: change; mover mueva mueve: move; reprogramar reagendar posponer: reschedule
    cambiarla cambiarlo moverla moverlo pasarla pasarlo recorrerla cambiala cambialo cambiela cambielo: move it
    muevela muevelo muevala pasala pasela adelantarla atrasarla: move it; mantenla mantengala dejala dejela: keep it
    reprogramarla reprogramarlo reagendarla reagendarlo posponerla reprogramela reprogramala: reschedule it
    hola buenas saludos: hi; gracias: thanks; porfavor: please; adios chao chau: bye; perdon disculpe disculpa: sorry
    perdone disculpen: sorry; oye oiga mire mira ay uy: oh; espera espere esperame espereme: wait; senor: sir
    senora senorita: maam; mensajitos: messages; ayuda ayudar: help; ayudarme ayudame ayudeme: help me
    espanol castellano: spanish
    ingles: english; mensaje: message; mensajes textos: messages; recordatorios: reminders; lista: list; listas: lists
    avisos notificaciones: notifications
    promociones publicidad: promotions; numero: number; nombre: name; persona humano: person; agente asesor: agent
    gerente encargado encargada: manager; recepcionista: receptionist; dueno duena: owner; operador operadora: operator
    representante: representative; cuesta cuestan: costs; dura: takes; naci: i was born; dolares: dollars
""")

SHARED_WORDS = split_words("""
    con sin son era ya yo va dale vale sale ve di da mar once no me he solo hay ay ok okay super real ir pal pa ta sem
    ola ai ora dom lun mie vie sab feb may jun jul sep sept oct nov min mins hr hrs hs am pm pf tb bn msg num dies sip
    simon boy ro ero do ago al le lo su tu mi please pls thanks thank yes that book cancel move reschedule appointment
    appt lunch late chance fin favor final media mal ella pronto agenda reserve sea color gel spa facial dental laser
    gas plan error local normal general total personal terrible horrible llama van den dan pares pare ante cara rota
    mesa cargo come quite ar er doctor grande chino auto peeling brushing boiler corona en se un
    persona opinion base postal revision urge tan ha mama papa nina dire fines soy plato duran han ala des das fa loco
    fiesta vine sos dice dame chico mira cobra mil uno verde alta bueno
""")
"""Words of the tables that an English message may have too, as words, names or abbreviations."""

NAME_WORDS = split_words("""
    domingo julio abril mayo rosa luz cruz paz mar blanca blanco dolores consuelo mercedes pilar rocio socorro amparo
    esperanza soledad remedios milagros angel leon moreno morena rubio calle casas casa fuentes salas cabello
    castano prieto rico delgado bravo cortes corte nieves flores rios torres campos campo reyes santos vega mesa sierra
    clara franco guerra lugo palma reina sol alba olivia perla estrella pinto pena roca rojo rojas vera simon
    barba cano espejo pareja largo lozano manzano madrid tapia nieto sobrino santo dale mira castellano nina
""")

STREET_WORDS = split_words("calle avenida av ave carrera camino carretera paseo plaza calzada bulevar privada colonia")
